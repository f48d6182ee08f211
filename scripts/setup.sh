#!/usr/bin/env bash
# Installs what is missing of the Debian or Ubuntu packages that lktrack needs, and says so.
#
#   scripts/setup.sh [test] [readers] [benchmark] [lint] [package] [systems] [rusticl]
#
# With no words, only what building and running need. `test` and `lint` also fill build/venv from PyPI.
# `readers` are the large programs that exports are checked with.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")

packages=(g++ cmake make ninja-build pkgconf libopencv-dev libavcodec-dev libavformat-dev libavutil-dev
  libswresample-dev libswscale-dev libffmpeg-nvenc-dev ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libcli11-dev libeigen3-dev libfmt-dev libspdlog-dev libyaml-cpp-dev nlohmann-json3-dev catch2 libceres-dev
  zlib1g-dev libpugixml-dev python3-dev python3-venv)
# GeographicLib's package had another name before version 2.
if grep -qsE 'CODENAME=(bullseye|jammy)' /etc/os-release; then
  packages+=(libgeographic-dev)
else
  packages+=(libgeographiclib-dev)
fi
optional=()  # Not every release has these: Debian 13 lacks Oclgrind.
needs_python=false
for group in "$@"; do
  case $group in
    test) packages+=(ffmpeg locales man-db parallel dpkg-dev file) optional+=(oclgrind) needs_python=true ;;
    readers) packages+=(blender chromium colmap) ;;
    benchmark) packages+=(ffmpeg python3-opencv) ;;
    lint) packages+=(git clang-format clang-tidy-22 shellcheck) needs_python=true ;;
    package) packages+=(dpkg-dev file git xz-utils meson nasm) ;;
    systems) packages+=(debootstrap ca-certificates git) ;;
    rusticl) packages+=(mesa-opencl-icd) ;;
    *) echo "setup.sh: unknown group $group; choose from test, readers, benchmark, lint, package, systems and rusticl" >&2 && exit 2 ;;
  esac
done

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

install_packages() {
  local package missing=() as_root=()
  ((EUID == 0)) || as_root=(sudo)
  for package in "${packages[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || "${as_root[@]}" apt-get -qq update
  for package in "${optional[@]}"; do
    if is_installed "$package"; then
      continue
    elif [[ $(apt-cache show "$package" 2>/dev/null) ]]; then
      missing+=("$package")
    else
      echo "This system offers no $package, so the tests that need it are left out."
    fi
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null
}

install_python_tools() {
  local venv=$root/build/venv wanted=$root/scripts/requirements.txt
  cmp -s "$wanted" "$venv/requirements.txt" && return
  echo "Installing into build/venv: $(cut -d= -f1 "$wanted" | uniq | paste -sd ' ')"
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --requirement "$wanted"
  cp "$wanted" "$venv"
}

exec >&2
if command -v apt-get >/dev/null; then
  install_packages
else
  echo "This system has no apt-get. If the build fails, install its versions of: ${packages[*]}"
fi
if $needs_python; then install_python_tools; fi
