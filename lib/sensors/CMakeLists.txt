# Apart from the readers, so that the solver and the exports need not link FFmpeg for it.
lktrack_add_module(geodesy SOURCES geodesy.cpp PUBLIC lktrack_core PRIVATE PkgConfig::GeographicLib)

lktrack_add_module(sensors
  SOURCES dji_subtitles.cpp gpmf.cpp gpx.cpp imu_calibration.cpp logs.cpp tables.cpp video_tracks.cpp
  PUBLIC lktrack_core
  PRIVATE lktrack_io lktrack_video PkgConfig::FFmpeg PkgConfig::Pugixml)
