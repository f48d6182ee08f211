#!/usr/bin/env bash
# Runs the README's two commands on another system, in a copy of the working tree.
#
#   sudo scripts/systems/try.sh [--quick] SYSTEM
#
# debian-12 and debian-13 are minimal roots made by debootstrap, where the .deb is then built and tried too. Any
# other SYSTEM is a .yml file beside this script: compilers and libraries from conda-forge, which micromamba
# installs. --quick builds without optimising, and leaves out the slow tests.
#
# A system is kept in build/systems, or in the folder that LKTRACK_SYSTEMS names, so a second run builds only
# what has changed.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source_tree=$(realpath "$here/../..")
# shellcheck source=scripts/systems/root.sh
source "$here/root.sh"

# shellcheck disable=SC2016 # the other system's shell expands them
commands='
walk=sample_videos/walk
scripts/run.sh $walk/video.mp4 --out tracks.csv --report report.html
build/lktrack compare $walk/groundtruth.tum tracks.trajectory.csv --max-ate 1%
scripts/test.sh "$@"'
build_type=Release selection=()
if [[ ${1-} == --quick ]]; then
  build_type=Debug selection=(--label-exclude 'slow|readers')
  shift
fi
system=${1:?usage: try.sh [--quick] SYSTEM}
folder=$(realpath -m "${LKTRACK_SYSTEMS:-$source_tree/build/systems}/$system")

# copy_tree FOLDER keeps the files' times, and a build of the same type that is there already.
copy_tree() {
  mkdir -p "$1"
  grep -qsx "CMAKE_BUILD_TYPE:STRING=$build_type" "$1/build/CMakeCache.txt" || rm -f "$1/build/CMakeCache.txt"
  find "$1" -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
  git -C "$source_tree" ls-files -z --cached --others --exclude-standard |
    tar -C "$source_tree" --null --ignore-failed-read -cT - | tar -C "$1" -x
}

try_debian() {
  "$here/../setup.sh" systems
  make_root "$folder" "$1"
  copy_tree "$folder/lktrack"
  in_root "$folder" env -C /lktrack CMAKE_BUILD_TYPE=$build_type bash -euc "$commands" - "${selection[@]}"
  in_root "$folder" /lktrack/scripts/package.sh deb
  "$here/try-package.sh" "$folder"/lktrack/build/packages/*.deb "$1"
}

try_libraries() {
  local prefix=$folder/env
  [[ -d $prefix ]] || micromamba create --quiet --yes --prefix "$prefix" --file "$here/$system.yml"
  copy_tree "$folder/lktrack"
  # The environment's Python has to run the tests, and its PoCL has to be the only OpenCL driver.
  "$prefix/bin/python" -m venv "$folder/lktrack/build/venv"
  micromamba run --prefix "$prefix" --cwd "$folder/lktrack" env CMAKE_BUILD_TYPE=$build_type \
    CMAKE_PREFIX_PATH="$prefix" LDFLAGS="-Wl,-rpath-link,$prefix/lib" OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors" \
    bash -euc "$commands" - "${selection[@]}"
}

case $system in
  debian-12) try_debian bookworm ;;
  debian-13) try_debian trixie ;;
  *)
    [[ -f $here/$system.yml ]] || { echo "try.sh: unknown system $system; see $here" >&2 && exit 2; }
    try_libraries
    ;;
esac
echo "The README's commands work on $system."
