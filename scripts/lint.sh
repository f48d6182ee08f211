#!/usr/bin/env bash
# Runs clang-format, shellcheck, ruff, mypy and clang-tidy.
#
#   scripts/lint.sh              everything
#   scripts/lint.sh TARGET...    only clang-tidy, on these CMake targets, such as lktrack_io test_io
#
# clang-tidy reads each target as one unity file, so that the libraries' headers are parsed once a target.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."
folder=build/lint
status=0

on_files() {
  local pattern=$1
  shift
  git ls-files -z --cached --others --exclude-standard | grep -zE "$pattern" | xargs -0 "$@" || status=1
}

if (($# == 0)); then
  scripts/setup.sh lint
  on_files '\.(cpp|hpp|cu|cuh)$' clang-format --dry-run --Werror
  on_files '\.sh$|^\.ci/run$' shellcheck
  on_files '\.pyi?$' build/venv/bin/ruff check --quiet
  on_files '\.pyi?$' build/venv/bin/ruff format --quiet --check
  on_files '^(lib|python|scripts|sample_videos)/.*\.pyi?$' build/venv/bin/mypy --no-error-summary
fi

cmake -B $folder -G Ninja -DCMAKE_UNITY_BUILD=ON -DLKTRACK_CUDA=OFF >/dev/null
ninja -C $folder -t targets rule CUSTOM_COMMAND | grep -E '^[^/].*\.[ch]pp$' | xargs -r ninja -C $folder >/dev/null
units=$(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' $folder/compile_commands.json | sort -ru)
if (($#)); then
  units=$(grep -E "/($(IFS='|' && echo "$*"))\.dir/" <<<"$units") || { echo "lint.sh: no such target: $*" >&2 && exit 2; }
fi
# A unity file is made of #include "name.cpp", which one check objects to.
xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" clang-tidy -p $folder --quiet --checks=-bugprone-suspicious-include \
  --header-filter="^$PWD/(app|cuda|lib|python|tests)/" --extra-arg=-fno-caret-diagnostics <<<"$units" || status=1
exit $status
