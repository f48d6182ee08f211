lktrack_add_module(video
  SOURCES av_log.cpp demux/clean_starts.cpp clip.cpp decode/block_marks.cpp decode/codec.cpp demux/container.cpp convert/convert.cpp demux/demuxer.cpp
          timing/frame_range.cpp sequence/image_list.cpp sequence/image_packets.cpp demux/input_file.cpp decode/lane_plan.cpp masks.cpp decode/opencv_decoder.cpp
          convert/orientation.cpp demux/packet_queue.cpp decode/parallel_decoder.cpp timing/position.cpp source.cpp decode/stream_decoder.cpp
          timing/timeline.cpp timing/timestamps.cpp convert/tone_map.cpp convert/contrast.cpp convert/stretch.cpp demux/unread_bytes.cpp
          demux/camera.cpp convert/yuv420.cpp picture_stack.cpp replay.cpp
          convert/planes.cpp encode/aac_encoder.cpp encode/mp4_file.cpp encode/sound_copy.cpp encode/video_encoder.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_calibration fmt::fmt opencv_core opencv_imgproc opencv_imgcodecs opencv_videoio PkgConfig::FFmpeg)
target_compile_options(lktrack_video PRIVATE -fopenmp-simd)

find_path(LKTRACK_NVDEC_HEADERS ffnvcodec/dynlink_loader.h)
if(LKTRACK_NVDEC_HEADERS)
  target_sources(lktrack_video PRIVATE nvdec/nvdec.cpp nvdec/nvdec_engine.cpp nvdec/nvidia_driver.cpp)
  target_include_directories(lktrack_video SYSTEM PRIVATE "${LKTRACK_NVDEC_HEADERS}")
  target_link_libraries(lktrack_video PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Building without NVDEC. To have it, install libffmpeg-nvenc-dev and run CMake again")
  target_sources(lktrack_video PRIVATE nvdec/no_nvdec.cpp)
endif()
