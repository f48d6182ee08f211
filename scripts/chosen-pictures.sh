#!/usr/bin/env bash
# Runs the commands of docs/tutorial-throw.md and docs/tutorial-screen.md, and makes their pictures again.
#
#   scripts/chosen-pictures.sh [FOLDER]
#
# The pictures go to FOLDER, by default docs/pictures. It needs build/lktrack, FFmpeg and Chromium.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
pictures=$(realpath -m "${1:-$root/docs/pictures}")
export PATH=$root/build:$PATH samples=$root/sample_videos

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$pictures"
cd "$work"

# picture NAME INPUT FILTER
picture() {
  ffmpeg -nostdin -v error -y -i "$2" -vf "$3" -frames:v 1 -pix_fmt yuvj420p -q:v 6 "$pictures/$1.jpg"
}

# two_frames NAME VIDEO FRAME FRAME
two_frames() {
  picture "$1" "$2" "select=eq(n\,$3)+eq(n\,$4),tile=2x1:padding=8:color=white,scale=1100:-2"
}

# screenshot NAME PAGE HEIGHT. Chromium's sandbox refuses to run as root, as in a container.
screenshot() {
  local as_root=()
  ((EUID != 0)) || as_root=(--no-sandbox)
  chromium --headless "${as_root[@]}" --disable-gpu --disable-background-networking --hide-scrollbars \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --window-size=800,1900 \
    --screenshot=page.png "file://$work/$2" >chromium.log 2>&1 || { cat chromium.log >&2 && return 1; }
  picture "$1" page.png "crop=800:$3:0:0"
}

awk '/^```/ { shown = $0 == "```sh"; next } shown' "$root"/docs/tutorial-{throw,screen}.md | bash -e
lktrack plane "$samples/chosen/screen.mp4" --config corners.toml --report screen.html

two_frames throw-overlay ball.mp4 43 55
screenshot throw-report ball.html 1690
screenshot screen-picker screen.html 820
two_frames screen-grid grid.mp4 5 44
two_frames screen-insert shot.mp4 5 44
