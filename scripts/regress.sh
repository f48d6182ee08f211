#!/usr/bin/env bash
# Solves a folder of clips and checks them against the results stored in FOLDER/expected.
#
#   regress.sh [--update] [--junit DIR] FOLDER [LKTRACK-OPTIONS...]
#
# A clip is FOLDER/NAME.mp4, with NAME.yaml as its calibration and NAME.tum as its truth if they exist, or
# FOLDER/NAME/video.mp4 with camera.yaml and groundtruth.tum. Other video extensions work too.
# --update stores NAME.ini, the limits: today's errors with room for another machine's rounding. A clip without
# truth is held against its own stored path. Exits with 6 if a clip fails. LKTRACK names the program.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

lktrack=${LKTRACK:-$(dirname "$(realpath "$0")")/../build/lktrack}
[[ -n ${LKTRACK-} || -x $lktrack ]] || lktrack=lktrack
update=false junit=
while [[ ${1-} == --* ]]; do
  case $1 in
    --update) update=true && shift ;;
    --junit) junit=${2:?--junit needs a folder} && mkdir -p "$junit" && shift 2 ;;
    *) break ;;
  esac
done
if [[ ! -d ${1-} ]]; then
  echo "usage: regress.sh [--update] [--junit DIR] FOLDER [LKTRACK-OPTIONS...]" >&2
  exit 2
fi
folder=$(realpath "$1") options=("${@:2}")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# limit OPTION FILE KEY FACTOR OFFSET prints `OPTION = FACTOR * (KEY in the JSON FILE) + OFFSET`.
limit() {
  awk -v option="$1" -v key="\"$3\":" -v factor="$4" -v offset="$5" \
    '$1 == key { value = factor * $2 + offset; printf "%s = %.4g\n", option, (value > 0 ? value : 0); exit }' "$2"
}

store() {
  local stored=$1 truth=$2 errors=$work/errors.json
  mkdir -p "$folder/expected"
  [[ $truth != "$stored.csv" ]] || cp "$work/path.csv" "$truth"
  "$lktrack" compare -q "$truth" "$work/path.csv" --min-posed 0 --max-orientation 180 >"$errors" || return
  {
    limit max-rmse "$work/summary.json" rmse 1.25 0.01
    limit min-posed "$errors" posed 1 -0.02
    limit max-orientation "$errors" orientation_deg 2 0.02
    # A camera that does not travel has no path to take a share of, and must stay exactly in place.
    limit max-ate "$errors" ate_percent_of_path 2 0.02 | sed 's/$/%/'
  } >"$stored.ini"
}

check() {
  local name=$1 video=$2 camera=$3 truth=$4 stored=$folder/expected/$1 extra=() report=()
  [[ ! -e $camera ]] || extra=(--camera "$camera")
  [[ -e $truth ]] || truth=$stored.csv
  if ! $update; then
    [[ -e $stored.ini ]] || { echo "$name has no stored result; run with --update" >&2 && return 1; }
    extra+=(--max-rmse "$(sed -n 's/^max-rmse *= *//p' "$stored.ini")")
  fi
  local status=0
  "$lktrack" "$video" -q --no-tracks --trajectory "$work/path.csv" --summary "$work/summary.json" \
    "${extra[@]}" "${options[@]}" || status=$?
  ((status == 0 || status == 6)) || return 1
  if $update; then
    store "$stored" "$truth"
    return
  fi
  grep -v ^max-rmse "$stored.ini" >"$work/compare.ini"
  [[ -z $junit ]] || report=(--junit "$junit/$name.xml")
  "$lktrack" compare -q "$truth" "$work/path.csv" --config "$work/compare.ini" "${report[@]}" >/dev/null && ((status == 0))
}

clips=0 failures=0
for video in "$folder"/* "$folder"/*/video.*; do
  [[ ${video,,} =~ \.(mp4|mov|mkv|webm|avi|mts|m4v)$ ]] || continue
  place=${video%/*} base=${video%.*}
  if [[ $place == "$folder" ]]; then
    clip=("${base##*/}" "$video" "$base.yaml" "$base.tum")
  else
    clip=("${place##*/}" "$video" "$place/camera.yaml" "$place/groundtruth.tum")
  fi
  clips=$((clips + 1))
  if check "${clip[@]}"; then
    if $update; then echo "stored  ${clip[0]}"; else echo "passed  ${clip[0]}"; fi
  else
    echo "FAILED  ${clip[0]}"
    failures=$((failures + 1))
  fi
done
((clips > 0)) || { echo "regress.sh: $folder has no clips" >&2 && exit 3; }
((failures == 0)) || exit 6
