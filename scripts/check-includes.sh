#!/usr/bin/env bash
# Fails if a C++ file does not compile by itself. A unity build hides the includes that a file lacks.
#
#   scripts/check-includes.sh [PATH...]    files or folders from the top of the tree; by default all
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."
folder=build/includes

cmake -B $folder -G Ninja -DCMAKE_UNITY_BUILD=OFF -DLKTRACK_CUDA=OFF -DLKTRACK_WERROR=ON >/dev/null
ninja -C $folder -t targets rule CUSTOM_COMMAND | grep -E '^[^/].*\.[ch]pp$' | xargs -r ninja -C $folder >/dev/null
paths="$PWD/($(IFS='|' && echo "$*"))"
cd $folder
ninja -t commands | grep -E -- " -c $paths" | sed 's/ -MD .* -c / -fsyntax-only /' |
  xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c
