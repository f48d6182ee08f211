#!/usr/bin/env bash
# Installs the Python package in each of its three ways, each time in a new virtual environment, and uses it.
#
#   scripts/systems/try-python.sh [folder] [git] [wheel]
#
# `folder` and `git` build the last commit. `wheel` builds the working tree with scripts/package.sh, and also
# runs it beside cv2, av and torch, which take some gigabytes. CMAKE_ARGS adds CMake options to every build.
set -euo pipefail
root=$(realpath "$(dirname "$(realpath "$0")")/../..")
(($#)) || set -- folder git wheel
"$root/scripts/setup.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
walk=$root/sample_videos/walk

new_environment() {
  "${PYTHON:-/usr/bin/python3}" -m venv --clear venv
  # shellcheck source=/dev/null
  source venv/bin/activate
}

try_package() {
  [[ $(command -v lktrack) == "$work/venv/bin/lktrack" ]]
  lktrack-bag --help >/dev/null
  lktrack "$walk/video.mp4" --camera "$walk/camera.yaml" --trajectory program.tum --quiet
  python - "$walk" <<'SCRIPT'
import sys
import lktrack

assert lktrack.__file__.startswith(sys.prefix)
result = lktrack.track(sys.argv[1] + "/video.mp4", camera=sys.argv[1] + "/camera.yaml")
result.write(trajectory="module.tum", export={"colmap": "scene"}, export_frames=3)
print(result)
SCRIPT
  cmp program.tum module.tum
  lktrack compare "$walk/groundtruth.tum" module.tum --max-ate 1%
  rm -r program.tum module.tum scene
}

try_beside_others() {
  pip install --quiet --no-compile av opencv-python-headless torch
  for order in "lktrack cv2 av torch" "torch av cv2 lktrack"; do
    python "$root/scripts/systems/beside_others.py" "$walk/video.mp4" "$order"
  done
}

for way in "$@"; do
  case $way in
    folder)
      git clone --quiet "$root" checkout
      new_environment
      (cd checkout && pip install --quiet .)
      rm -rf checkout
      try_package
      ;;
    git)
      new_environment
      pip install --quiet "git+file://$root@$(git -C "$root" rev-parse HEAD)"
      try_package
      ;;
    wheel)
      rm -f "$root"/build/packages/lktrack-*.whl
      "$root/scripts/package.sh" wheel
      new_environment
      pip install --quiet "$root"/build/packages/lktrack-*.whl
      try_package
      try_beside_others
      ;;
    *) echo "try-python.sh: unknown way $way; choose from folder, git and wheel" >&2 && exit 2 ;;
  esac
  deactivate
  echo "The package works from the $way."
done
