#!/usr/bin/env bash
# Installs the last commit from its git URL and from its packages, and uses each binary outside the
# checkout. Arguments go to `cargo install`, such as `--debug --target-dir target`.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo install --quiet --locked --root "$work/git" --git "file://$PWD" --rev "$(git rev-parse HEAD)" "$@"

cargo package --quiet --workspace --no-verify --target-dir "$work"
patches=()
for package in "$work"/package/*.crate; do
    name=$(basename "${package%-[0-9]*}")
    mkdir "$work/$name"
    tar -xzf "$package" -C "$work/$name" --strip-components 1
    [[ $name == unsugar ]] || patches+=(--config "patch.crates-io.$name.path='$work/$name'")
done
cargo install --quiet --locked --root "$work/packages" --path "$work/unsugar" "${patches[@]}" "$@"

cd "$work"
echo 'console.log(twice(21)); function twice(n) { return 2 * n }' >a.js
for unsugar in {git,packages}/bin/unsugar; do
    [[ $("$unsugar" transpile a.js) == function* ]]
    [[ $("$unsugar" run a.js) == 42 ]]
    [[ $("$unsugar" trace a.js --format html) == *'"event":"push"'* ]]
    echo "$unsugar transpiles, runs and traces"
done
