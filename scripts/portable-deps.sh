#!/usr/bin/env bash
# Builds the static libraries behind the portable binary and the wheel from Debian's source packages.
# Debian's own OpenCV and FFmpeg are shared and pull in hundreds of other libraries.
#
#   scripts/portable-deps.sh PREFIX [FFMPEG-SOURCE]
#
# A library that is already in PREFIX is skipped, so an interrupted build resumes. FFMPEG-SOURCE is a folder to
# build FFmpeg from in place of Debian's. The source that was used is kept as PREFIX/ffmpeg.tar.gz.
set -euo pipefail

prefix=$(realpath -m "${1:?usage: portable-deps.sh PREFIX [FFMPEG-SOURCE]}")
own_ffmpeg=${2:+$(realpath "$2")}
sources=$prefix/src
jobs=${JOBS:-$(nproc)}
export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:/usr/lib/pkgconfig:/usr/share/pkgconfig:/usr/lib/x86_64-linux-gnu/pkgconfig
# Position independent, since the wheel links them into a Python module.
export CFLAGS="-fPIC -ffunction-sections -fdata-sections" CXXFLAGS="-fPIC -ffunction-sections -fdata-sections"

# Source lists live under the prefix: the machine's own apt settings stay as they are.
source_apt() {
  apt-get -qq -o "Dir::Etc::SourceParts=$sources/apt/parts" -o Dir::Etc::SourceList=/dev/null \
    -o "Dir::State::Lists=$sources/apt/lists" -o APT::Sandbox::User="$(id -un)" "$@"
}

prepare_source_lists() {
  mkdir -p "$sources/apt/parts" "$sources/apt/lists/partial"
  # shellcheck disable=SC2016 # $(REPO_URI) and the others are apt's fields, not the shell's
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' 'Label: Debian' | sort -u >"$sources/apt/parts/debian.list"
  if [[ ! -s $sources/apt/parts/debian.list ]]; then
    echo "portable-deps.sh: apt lists no packages of Debian; run this on Debian 12, after apt-get update" >&2
    exit 1
  fi
  source_apt update
}

cmake_install() {
  cmake -S . -B out -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "$@"
  cmake --build out --target install -j "$jobs"
}

build_fmtlib() {
  cmake_install -DFMT_TEST=OFF -DFMT_DOC=OFF
}

build_spdlog() {
  cmake_install -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF
}

# Debian has archives of these three, but they are not position independent.
build_yaml-cpp() {
  cmake_install -DYAML_CPP_BUILD_{TESTS,TOOLS,CONTRIB}=OFF -DYAML_BUILD_SHARED_LIBS=OFF
}

build_libpng1.6() {
  cmake_install -DPNG_{SHARED,TESTS,EXECUTABLES}=OFF
}

build_libjpeg-turbo() {
  cmake_install -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF
}

build_dav1d() {
  meson setup out --prefix "$prefix" --libdir lib --buildtype release --default-library static \
    -Denable_tools=false -Denable_tests=false
  ninja -C out -j "$jobs" install
}

# VP9 is the one encoder here that browsers play. FFmpeg has its own decoder for it.
build_libvpx() {
  ./configure --prefix="$prefix" --enable-pic --enable-vp9-highbitdepth --enable-realtime-only --as=nasm \
    --disable-{shared,examples,tools,docs,unit-tests,vp8,vp9-decoder,webm-io,libyuv}
  make -j "$jobs" install
}

# What cameras record, for `stabilize` to encode as AAC. Those of the codecs that it copies describe a stream.
sound_decoders='pcm_*,adpcm_ima_qt,adpcm_ima_wav,adpcm_ms,aac,aac_latm,ac3,eac3,alac,amrnb,amrwb,flac,mp2,mp3'
sound_decoders+=',opus,vorbis,wmav2'

# Every video decoder.
ffmpeg_video_decoders() {
  sed -n '1,/audio codecs/s/^extern.* ff_\(.*\)_decoder;/\1/p' libavcodec/allcodecs.c |
    grep -Ev '_(v4l2m2m|qsv|mmal|rkmpp|crystalhd|mediacodec)$' | paste -sd,
}

# --enable-gray lets H.264 skip the colour planes when only luma is read.
build_ffmpeg() {
  tar -czf "$prefix/ffmpeg.tar.gz" --exclude=./.pc --exclude=./.git --transform 's,^\.,ffmpeg,S' .
  ./configure --prefix="$prefix" --enable-pic --disable-autodetect --disable-debug --disable-doc \
    --disable-programs --disable-network --disable-{avdevice,avfilter,postproc} \
    --disable-{decoders,encoders,muxers,protocols,hwaccels} \
    --enable-{gray,zlib,libdav1d,libvpx} --enable-protocol=file,pipe \
    --enable-decoder="$(ffmpeg_video_decoders),libdav1d,vp9,$sound_decoders" \
    --enable-encoder=aac,libvpx_vp9,mpeg4,mjpeg,png,exr --enable-muxer=mp4,avi
  # configure passes over a list of decoders that came out empty.
  grep -q 'CONFIG_PRORES_DECODER 1' config*.h || { echo "FFmpeg's video decoders are not enabled" >&2; return 1; }
  grep -q 'CONFIG_LIBVPX_VP9_ENCODER 1' config*.h || { echo "FFmpeg's VP9 encoder is not enabled" >&2; return 1; }
  make -j "$jobs" install
  # Only static archives exist here, so their private dependencies belong on every link line.
  for module in "$prefix"/lib/pkgconfig/lib{av,sw}*.pc; do
    sed -i "s|^Libs:.*|& -ldav1d -lvpx -lz -lm -ldl -pthread|" "$module"
  done
}

build_opencv() {
  cmake_install -DBUILD_LIST=core,imgproc,imgcodecs,videoio,video,calib3d -DCPU_DISPATCH=AVX2 \
    -DWITH_{FFMPEG,OPENCL,V4L}=ON -DOPENCV_FFMPEG_SKIP_BUILD_CHECK=ON -DOPENCL_INCLUDE_DIR=/usr/include \
    -DBUILD_{JAVA,JPEG,PNG,ZLIB,EXAMPLES,TESTS,PERF_TESTS,opencv_apps}=OFF \
    -DWITH_{GSTREAMER,GTK,1394,VA,VA_INTEL,VTK,IPP,ITT,ADE,PROTOBUF,QUIRC,EIGEN,LAPACK}=OFF \
    -DWITH_{JASPER,OPENJPEG,OPENEXR,TIFF,WEBP}=OFF
}

build_pugixml() {
  cmake_install
}

build_geographiclib() {
  cmake_install -DBUILD_{DOCUMENTATION,MANPAGES}=OFF
}

if [[ -n $own_ffmpeg && ! -x $own_ffmpeg/configure ]]; then
  echo "portable-deps.sh: $own_ffmpeg is not FFmpeg's source, since it has no configure script" >&2
  exit 2
fi
if [[ -n $own_ffmpeg || ! -e $prefix/ffmpeg.tar.gz || ! -e $prefix/licences/libvpx ]]; then
  rm -rf "$prefix/licences/ffmpeg" "$sources/ffmpeg"
fi
# OpenCV records where it found its image libraries.
[[ -e $prefix/licences/libjpeg-turbo ]] || rm -rf "$prefix/licences/opencv" "$sources/opencv"

lists_ready=false
for package in fmtlib spdlog yaml-cpp libpng1.6 libjpeg-turbo dav1d libvpx ffmpeg opencv pugixml geographiclib; do
  licence=$prefix/licences/$package
  [[ -e $licence ]] && continue
  echo "Building static $package" >&2
  mkdir -p "$sources/$package" "$prefix/licences"
  cd "$sources/$package"
  if [[ $package == ffmpeg && -n $own_ffmpeg ]]; then
    cp -a "$own_ffmpeg" own
    notices=LICENSE.md
    [[ ! -e own/debian/copyright ]] || notices=debian/copyright
  else
    $lists_ready || prepare_source_lists
    lists_ready=true notices=debian/copyright
    source_apt source "$package"
  fi
  cd ./*/
  "build_$package"
  cp "$notices" "$licence"
done
cd "$prefix"
rm -rf "$sources"
