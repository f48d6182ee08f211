#!/usr/bin/env bash
# Builds build/portable/lktrack, and in build/packages/ the portable archive and the .deb.
#
#   scripts/package.sh [portable] [deb]
#
# The portable program links static libraries, which are built once into build/deps, or into the prefix that
# LKTRACK_DEPS names.
set -euo pipefail
deps=${LKTRACK_DEPS:+$(realpath -m "$LKTRACK_DEPS")}
cd "$(dirname "$(realpath "$0")")/.."
deps=${deps:-$PWD/build/deps}
(($#)) || set -- portable deb

scripts/setup.sh package
for kind in "$@"; do
  case $kind in
    portable)
      folder=build/portable
      scripts/portable-deps.sh "$deps"
      scripts/build.sh $folder -DLKTRACK_PORTABLE=ON "-DLKTRACK_DEPS=$deps" -DCMAKE_EXE_LINKER_FLAGS=-s lktrack_manual
      if readelf --dynamic $folder/lktrack | grep NEEDED | grep -Ev '\[(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|OpenCL)\.so|ld-linux)'; then
        echo "package.sh: $folder/lktrack is not portable, since it needs the libraries above" >&2
        exit 1
      fi
      ;;
    deb)
      folder=build
      scripts/build.sh $folder lktrack_manual lktrack_api
      ;;
    *) echo "package.sh: unknown package $kind; choose from portable and deb" >&2 && exit 2 ;;
  esac
  cpack --config "$folder/CPackConfig.cmake" -B build/packages >&2
done
rm -r build/packages/_CPack_Packages
ls -d build/packages/*
