#!/usr/bin/env bash
# Runs the tracker's tests on Mesa's rusticl, an OpenCL driver with a compiler of its own, and on no other.
#
#   scripts/test-rusticl.sh [CATCH2 OPTIONS...]
#
# It runs on the CPU. For a GPU, name Mesa's driver for it: RUSTICL_ENABLE=radeonsi, iris or nouveau.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

scripts/setup.sh rusticl
scripts/build.sh build -DLKTRACK_TESTS=ON test_tracking
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/rusticl.icd}
export RUSTICL_ENABLE=${RUSTICL_ENABLE:-llvmpipe} LP_CL=1  # Mesa 22 knows only the second.
selection='[gpu]'
# lktrack refuses llvmpipe that many features: see docs/devices.md.
[[ $RUSTICL_ENABLE != llvmpipe ]] || selection='~[gpu]~the largest number of features*'
build/tests/test_tracking "$selection" "$@"
