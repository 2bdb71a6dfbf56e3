#!/usr/bin/env bash
# Runs `cargo test` with the given arguments under AddressSanitizer, with freed heap cells poisoned.
# Only the workspace's crates, and the generic code that they instantiate, are instrumented.
#
#     tools/sanitize.sh --test programs
#     TEST262_DIR=../test262 tools/sanitize.sh --test test262 -- --sample 10
set -euo pipefail

# Cargo calls this script again: as the wrapper of rustc, whose path is the first argument, and as rustdoc.
if [[ -v UNSUGAR_SANITIZER_WRAPPER ]]; then
    [[ $1 != -* ]] || set -- rustdoc "$@"
    # Stack variables are not instrumented: their red zones would exceed the frame sizes that the parser
    # assumes, and AddressSanitizer is not notified of switches to stacker's segments.
    RUSTC_BOOTSTRAP=1 exec "$@" -Zsanitizer=address --cfg address_sanitizer \
        -Cllvm-args=-asan-stack=0 -Cforce-frame-pointers=yes
fi

cd "$(dirname "$0")/.."
export UNSUGAR_SANITIZER_WRAPPER=1
export RUSTC_WORKSPACE_WRAPPER=$PWD/tools/sanitize.sh RUSTDOC=$PWD/tools/sanitize.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target/sanitize}
# The command exits without freeing its heap, and scripts can request more memory than exists.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1${ASAN_OPTIONS:+:$ASAN_OPTIONS}
exec cargo test "$@"
