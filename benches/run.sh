#!/usr/bin/env bash
# Installs the peers, builds unsugar, and prints the tables of docs/performance.md.
# usage: run.sh [octane|libraries|features|scaling|start-up]...
# Needs micromamba, npm, Python, GNU time and hyperfine. PEERS names the directory to install into, and
# UNSUGAR a binary to use instead of building one.
set -euo pipefail
cd "$(dirname "$0")/.."
peers=${PEERS:-$PWD/target/peers}
benches/install-peers.sh "$peers"
[ -n "${UNSUGAR:-}" ] || cargo build --release --quiet
unsugar="${UNSUGAR:-target/release/unsugar} run"
quickjs=$peers/conda/bin/qjs
v8="$peers/conda/bin/node --jitless benches/as-script.cjs"
libraries=$peers/libraries

compare() {
  printf '\n== %s\n' "$1"
  python3 -B benches/compare.py --rounds "${ROUNDS:-3}" \
    -e "QuickJS=$quickjs" -e "V8 --jitless=$v8" -e "unsugar=$unsugar" "${@:2}"
}

[ $# -gt 0 ] || set -- octane libraries features scaling start-up
for part; do
  case $part in
    octane) compare Octane "$peers"/octane/*.js ;;
    libraries)
      compare Libraries "$libraries"/{acorn,decimal,js-yaml,marked,pako,prettier}.mjs "$libraries"/{handlebars,typescript}.js
      compare "Libraries that are never profiled" "$libraries"/{immutable.mjs,lodash.mjs,esprima.js}
      ;;
    features) compare Features benches/features/*.js ;;
    scaling)
      printf '\n== Time for ten times the work\n'
      python3 -B benches/scaling.py -e "QuickJS=$quickjs" -e "unsugar=$unsugar" benches/{features,growth}/*.js
      python3 -B benches/scaling.py -e "V8 --jitless=$v8" -e "unsugar=$unsugar" benches/host/*.js
      ;;
    start-up)
      : > "$peers/empty.js"
      compare Start-up "$peers/empty.js" "$libraries/load-typescript.js"
      hyperfine --shell none --warmup 50 "$quickjs $peers/empty.js" "$unsugar $peers/empty.js"
      ;;
    *) echo "unknown part: $part" >&2 && exit 2 ;;
  esac
done
