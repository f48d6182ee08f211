lktrack_add_module(video
  SOURCES av_log.cpp clean_starts.cpp clip.cpp codec.cpp container.cpp convert.cpp demuxer.cpp file_names.cpp
          frame_range.cpp image_list.cpp image_packets.cpp input_file.cpp lane_plan.cpp masks.cpp opencv_decoder.cpp
          orientation.cpp packet_queue.cpp parallel_decoder.cpp position.cpp source.cpp stream_decoder.cpp
          timeline.cpp timestamps.cpp tone_map.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_calibration fmt::fmt opencv_core opencv_imgproc opencv_imgcodecs opencv_videoio PkgConfig::FFmpeg)

find_path(LKTRACK_NVDEC_HEADERS ffnvcodec/dynlink_loader.h)
if(LKTRACK_NVDEC_HEADERS)
  target_sources(lktrack_video PRIVATE nvdec.cpp nvdec_engine.cpp nvidia_driver.cpp)
  target_include_directories(lktrack_video SYSTEM PRIVATE "${LKTRACK_NVDEC_HEADERS}")
  target_link_libraries(lktrack_video PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Building without NVDEC. To have it, install libffmpeg-nvenc-dev and run CMake again")
  target_sources(lktrack_video PRIVATE no_nvdec.cpp)
endif()
