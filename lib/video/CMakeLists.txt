lktrack_add_module(video
  SOURCES av_log.cpp clean_starts.cpp clip.cpp codec.cpp container.cpp convert.cpp demuxer.cpp file_names.cpp
          frame_range.cpp image_list.cpp image_packets.cpp input_file.cpp masks.cpp nvdec.cpp opencv_decoder.cpp
          orientation.cpp packet_queue.cpp parallel_decoder.cpp position.cpp source.cpp stream_decoder.cpp
          timeline.cpp timestamps.cpp tone_map.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_calibration fmt::fmt opencv_core opencv_imgproc opencv_imgcodecs opencv_videoio PkgConfig::FFmpeg)
