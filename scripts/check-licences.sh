#!/usr/bin/env bash
# Fails if a program or a shared library that is to be given to others holds or loads GPL code.
#
#   scripts/check-licences.sh FILE...
#
# Each FILE must have been linked with -Wl,-Map=FILE.map, since a stripped file does not say what is in it.
# A library that is not listed here fails too, until its licence is read and added to NOTICE and to this list.
set -euo pipefail
(($#)) || { echo "usage: check-licences.sh FILE..." >&2 && exit 2; }

# GCC's runtime libraries have an exception for the programs that it compiles.
archives='lktrack_.*|c_nonshared|dl|rt|pthread(_nonshared)?|gcc|gcc_eh|stdc\+\+(_nonshared)?|cudadevrt|cudart_static'
archives+='|dav1d|fmt|GeographicLib|jpeg|nanobind-static.*|png(16)?|pugixml|spdlog|vpx|yaml-cpp|z'
archives+='|opencv_(calib3d|core|features2d|flann|imgcodecs|imgproc|video|videoio)'
ffmpeg='avcodec|avformat|avutil|swresample|swscale'
# Every machine has these. Any other would have to be shipped, with all that it loads in turn.
shared='lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|OpenCL)\.so.*|ld-linux.*'

status=0
refuse() {
  echo "check-licences.sh: $file $*" >&2
  status=1
}

for file in "$@"; do
  # GNU ld's map has a LOAD line for each of its inputs.
  if ! grep -qs '^LOAD ' "$file.map"; then
    refuse "has no map from GNU ld; link it with -Wl,-Map=$file.map"
    continue
  fi
  while IFS= read -r archive; do
    name=$(basename "$archive" .a)
    if [[ $name =~ ^lib($ffmpeg)$ ]]; then
      # FFmpeg's configure script decides the licence, and compiles its name into each library.
      licence=$(grep -aoE -m 1 "$name license: [[:print:]]+" "$archive") || licence="$name states no licence"
      [[ $licence == *": LGPL version 2.1 or later" ]] || refuse "holds $archive, which is not under the LGPL 2.1 ($licence)"
    elif [[ ! $name =~ ^lib($archives)$ ]]; then
      refuse "holds $archive, whose licence is not known"
    fi
  done < <(sed -n 's/^LOAD \(.*\.a\)$/\1/p' "$file.map" | sort -u)
  needed=$(LC_ALL=C readelf --dynamic "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
  for library in $needed; do
    [[ $library =~ ^($shared)$ ]] || refuse "loads $library, which not every machine has and whose licence is not known"
  done
done
exit $status
