#!/usr/bin/env bash
# Builds build/portable/lktrack, and in build/packages/ the portable archive, its source and the .deb.
#
#   scripts/package.sh [portable] [source] [deb]
#
# The portable program links static libraries, which are built once into build/deps, or into the prefix that
# LKTRACK_DEPS names. The LGPL asks that whoever gets the program can get the source archive too.
set -euo pipefail
deps=${LKTRACK_DEPS:+$(realpath -m "$LKTRACK_DEPS")}
cd "$(dirname "$(realpath "$0")")/.."
deps=${deps:-$PWD/build/deps}
(($#)) || set -- portable source deb

pack() {
  cpack --config "$1/CPackConfig.cmake" -B build/packages >&2
  rm -r build/packages/_CPack_Packages
}

pack_source() {
  local name
  name=lktrack-$(sed -n 's/^project(lktrack VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)-source
  mkdir -p build/packages
  git ls-files -z | tar -caf "build/source.tar.gz" --transform "s,^,$name/," --null -T - -C "$deps" ffmpeg.tar.gz
  mv build/source.tar.gz "build/packages/$name.tar.gz"
}

scripts/setup.sh package
for kind in "$@"; do
  case $kind in
    portable)
      scripts/portable-deps.sh "$deps"
      scripts/build.sh build/portable -DLKTRACK_PORTABLE=ON "-DLKTRACK_DEPS=$deps" -DCMAKE_EXE_LINKER_FLAGS=-s \
        lktrack_manual
      scripts/check-licences.sh build/portable/lktrack
      pack build/portable
      ;;
    source)
      scripts/portable-deps.sh "$deps"
      pack_source
      ;;
    deb)
      scripts/build.sh build lktrack_manual lktrack_api
      pack build
      ;;
    *) echo "package.sh: unknown package $kind; choose from portable, source and deb" >&2 && exit 2 ;;
  esac
done
ls -d build/packages/*
