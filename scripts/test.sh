#!/usr/bin/env bash
# Installs missing packages, builds everything, and runs the tests.
#
#   scripts/test.sh [--all] [CTEST OPTIONS...]
#
# --all also installs Blender, COLMAP and Chromium, and has them read the exports.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

groups=(test) selection=(--label-exclude readers)
if [[ ${1-} == --all ]]; then
  groups+=(readers) selection=()
  shift
fi
scripts/setup.sh "${groups[@]}"
scripts/build.sh build -DLKTRACK_TESTS=ON
ctest --test-dir build --output-on-failure --no-tests=error --parallel "${JOBS:-$(nproc)}" "${selection[@]}" "$@"
