#!/usr/bin/env bash
# Runs the commands of docs/tutorial.md on the sample clips, and makes its pictures and that of docs/report.md.
#
#   scripts/tutorial-pictures.sh [FOLDER]
#
# The pictures go to FOLDER, by default docs/pictures. LKTRACK names the program, by default build/lktrack.
# `scripts/setup.sh test readers` installs the rest: FFmpeg, Blender, COLMAP and Chromium.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
lktrack=$(realpath "$(command -v "${LKTRACK:-$root/build/lktrack}")")
pictures=$(realpath -m "${1:-$root/docs/pictures}")
walk=$root/sample_videos/walk/video.mp4 orbit=$root/sample_videos/orbit/video.mp4

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$pictures"
cd "$work"

# picture NAME QUALITY FFMPEG-ARGUMENTS... writes NAME.jpg. A larger QUALITY number gives a smaller file.
picture() {
  ffmpeg -nostdin -v error -y "${@:3}" -frames:v 1 -pix_fmt yuvj420p -q:v "$2" "$pictures/$1.jpg"
}

# render VIEW BLENDER-ARGUMENTS... draws one of the views of tutorial_views.py.
render() {
  blender --background --factory-startup --python-exit-code 1 "${@:2}" \
    --python "$root/scripts/tutorial_views.py" -- "$1" >blender.log 2>&1 || { cat blender.log >&2 && return 1; }
}

"$lktrack" "$walk" --out walk.csv --overlay overlay.mp4
picture overlay 4 -i overlay.mp4 -vf 'select=eq(n\,75)'

printf 'track_id,x,y\n1,244,131\n2,257,216\n' >marks.csv
"$lktrack" "$walk" --out walk.csv --first-frame 1 --add-points marks.csv --scale 1,2=0.546 --export blender=walk.py
picture marks 4 -i "$walk" -vf 'drawbox=233:120:23:23:red:3,drawbox=246:205:23:23:red:3'

render scene --python walk.py
picture blender-scene 4 -i scene.png
render monkey --python walk.py
picture blender-monkey 6 \
  -i walk_frames/frame_000001.jpg -i monkey1.png -i walk_frames/frame_000090.jpg -i monkey90.png \
  -filter_complex '[0][1]overlay,pad=iw+8:ih:color=white[a];[2][3]overlay[b];[a][b]hstack,scale=1100:-2'

"$lktrack" "$orbit" --out orbit.csv --max-features 3000 --export-frames 60 \
  --export colmap=scene --export nerfstudio=scene --report orbit.html
colmap model_analyzer --path scene/sparse/0

"$lktrack" "$root/sample_videos/mover/video.mp4" --out mover.csv --max-features 400 --report mover.html
PYTHONPATH=$root/tests/cli python3 -B "$root/scripts/report_views.py"
picture report 7 -i report.png -vf scale=900:-2
picture inspector 9 -i inspector.png -vf scale=860:-2

picture dataset-images 7 -pattern_type glob -i 'scene/images/*.jpg' \
  -vf 'select=not(mod(n\,10)),scale=320:-2,tile=3x2:padding=4:color=white'
render dataset
picture dataset-cameras 6 -i dataset.png
