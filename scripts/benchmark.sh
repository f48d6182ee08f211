#!/usr/bin/env bash
# Measures the figures of docs/performance.md, each beside its peer. `--help` lists the options.
#
# It builds first, unless BUILD names a folder that has lktrack and benchmarks/ already, such as a portable
# build that was copied to a machine with a GPU.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")

if [[ -z ${BUILD-} ]]; then
  BUILD=$root/build
  groups=(benchmark)
  [[ " $* " != *" colmap "* ]] || groups+=(readers)
  "$root/scripts/setup.sh" "${groups[@]}"
  "$root/scripts/build.sh" "$BUILD" -DLKTRACK_TESTS=ON lktrack render_clip {bal,decode,tracker}_benchmark
  PYTHON=/usr/bin/python3
fi
exec "${PYTHON:-python3}" -B "$root/scripts/benchmark/main.py" --build "$BUILD" "$@"
