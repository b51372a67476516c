#!/usr/bin/env bash
# usage: configure.sh TARGET PRESET [CMAKE_ARGUMENT...]
#
# Configures a preset for one of the Makefile's targets. That takes seconds, so it is skipped when the arguments are
# the same as last time. Ninja still reconfigures when a CMake file changes. The target counts as an argument,
# because each target installs its own packages, which CMake must then look for.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=build/$2
if [ "$2" = dev ]; then folder=build; fi
arguments=("$@" "$PWD" "${CMAKE_PREFIX_PATH:-}")

# The checksums reveal an edited preset or list of packages, and a cache that was changed by running CMake directly.
# Configuring also makes raglan-tune and the Python package's links, which Ninja would not restore.
describe() {
  printf '%s\n' "${arguments[@]}"
  cksum CMake*Presets.json cmake/setup.sh cmake/requirements-*.txt "$folder"/{CMakeCache.txt,bin/raglan-tune} 2>&1 || true
  find "$folder/python" -type l 2>/dev/null | sort || true
}

if [ -e "$folder/build.ninja" ] && cmp -s "$folder/configured.txt" <(describe); then exit; fi
rm -f "$folder/configured.txt"
cmake --preset "${@:2}" --log-level=WARNING >/dev/null
# A user's own preset may build in another folder, and is then configured every time.
if [ -e "$folder/CMakeCache.txt" ]; then describe >"$folder/configured.txt"; fi
