#!/usr/bin/env bash
# usage: configure.sh GOAL PRESET [CMAKE_ARGUMENT...]
#
# Configures a preset for one of the Makefile's goals. That takes seconds, so it is skipped when the same request
# is repeated; Ninja still reconfigures when a CMake file changes. The goal is part of the request, because each
# goal installs its own packages, which CMake must then look for.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=build/$2
if [ "$2" = dev ]; then folder=build; fi
request=("$@" "$PWD" "${CMAKE_PREFIX_PATH:-}")

# The checksums reveal an edited preset, and a cache that was changed by running CMake directly.
describe() {
  printf '%s\n' "${request[@]}"
  cksum CMake*Presets.json "$folder/CMakeCache.txt"
}

if [ -e "$folder/build.ninja" ] && cmp -s "$folder/configured.txt" <(describe 2>&1); then exit; fi
rm -f "$folder/configured.txt"
cmake --preset "${@:2}" --log-level=WARNING >/dev/null
# A user's own preset may build in another folder, and is then configured every time.
if [ -e "$folder/CMakeCache.txt" ]; then describe >"$folder/configured.txt"; fi
