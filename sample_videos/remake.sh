#!/usr/bin/env bash
# Renders the sample clips again. The argument is the build folder, by default build/.
set -euo pipefail

samples=$(dirname "$(realpath "$0")")
build=${1:-$samples/../build}
cmake --build "$build" --target render_clip

render() { "$build/tests/render_clip" "$1" "$samples/$1" "${@:2}"; }
render walk --frames 90
render orbit --frames 180 --crf 24
render pan --frames 45 --crf 22
render wide --frames 60 --crf 22 --seed 2
render mover --frames 60 --crf 22 --seed 3
