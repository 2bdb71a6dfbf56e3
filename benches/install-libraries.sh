#!/usr/bin/env bash
# Installs the npm libraries, and writes a program for each.  usage: install-libraries.sh DIR
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
cp "$here/libraries/package.json" .
npm install --silent --no-package-lock
node "$here/prepare-libraries.mjs" .
