#!/usr/bin/env bash
# Builds build/portable/lktrack, and in build/packages/ the portable archive, its source, the .deb and
# the Python wheel.
#
#   scripts/package.sh [portable] [source] [deb] [wheel]
#
# The portable program and the wheel link static libraries, which are built once into build/deps, or into the
# prefix that LKTRACK_DEPS names. The LGPL asks that whoever gets either can get the source archive too.
# The wheel is for the Python that PYTHON names, by default the system's. CMAKE_ARGS adds CMake options to it.
set -euo pipefail
deps=${LKTRACK_DEPS:+$(realpath -m "$LKTRACK_DEPS")}
cd "$(dirname "$(realpath "$0")")/.."
deps=${deps:-$PWD/build/deps}
(($#)) || set -- portable source deb wheel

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

pack_wheel() {
  local folder=build/wheel
  rm -rf $folder/made $folder/python/lktrack
  "${PYTHON:-/usr/bin/python3}" -m venv --clear $folder/venv
  PATH=$PATH:/usr/local/cuda/bin CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)} \
    $folder/venv/bin/pip wheel . --verbose --no-deps --wheel-dir $folder/made --config-settings build-dir=$folder \
    --config-settings cmake.define.LKTRACK_PORTABLE=ON --config-settings "cmake.define.LKTRACK_DEPS=$deps" >&2
  scripts/check-licences.sh $folder/lktrack $folder/python/lktrack/_core.*.so
  mkdir -p build/packages
  mv $folder/made/*.whl build/packages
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
    wheel)
      scripts/portable-deps.sh "$deps"
      pack_wheel
      ;;
    *) echo "package.sh: unknown package $kind; choose from portable, source, deb and wheel" >&2 && exit 2 ;;
  esac
done
ls -d build/packages/*
