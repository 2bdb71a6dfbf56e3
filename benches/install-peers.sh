#!/usr/bin/env bash
# Installs the engines and programs that unsugar is measured against.  usage: install-peers.sh DIR
# Needs micromamba, npm and Python. Afterwards: DIR/conda/bin/{qjs,node}, DIR/node_modules, DIR/octane, DIR/libraries
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
[ -x conda/bin/qjs ] || micromamba create -y -q -p "$PWD/conda" -c conda-forge quickjs=2025.09.13 nodejs=26
[ -f package.json ] || echo '{"private": true}' > package.json
npm install --silent benchmark-octane@1 @swc/core@1 typescript@5 \
  @babel/core@7 @babel/parser@7 @babel/plugin-transform-block-scoping@7 @vue/compiler-sfc@3 rollup@3 svelte@4 three@0.170
python3 "$here/octane.py" node_modules/benchmark-octane/lib/octane octane
"$here/install-libraries.sh" libraries
