#!/usr/bin/env bash
# Configures a build folder and builds targets in it, by default all. Its messages go to stderr.
#
#   scripts/build.sh FOLDER [-DOPTION=VALUE...] [TARGET...]
#
# A new folder gets Ninja and a unity build, which is several times faster from scratch.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
folder=${1:?usage: build.sh FOLDER [-DOPTION=VALUE...] [TARGET...]}
export PATH=$PATH:/usr/local/cuda/bin

options=() targets=()
for word in "${@:2}"; do
  if [[ $word == -D* ]]; then options+=("$word"); else targets+=(--target "$word"); fi
done

exec >&2
if [[ ! -e $folder/CMakeCache.txt ]]; then
  cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON "${options[@]}"
elif ((${#options[@]})) || [[ ! -e $folder/cmake_install.cmake ]]; then
  cmake -S "$root" -B "$folder" "${options[@]}"
fi
cmake --build "$folder" --parallel "${JOBS:-$(nproc)}" "${targets[@]}"
