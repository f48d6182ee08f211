add_subdirectory(calibration)

lktrack_add_module(io
  SOURCES json.cpp output_file.cpp points_table.cpp result_json.cpp result_reader.cpp result_writer.cpp
          table_reader.cpp text.cpp track_rows.cpp track_spool.cpp track_table.cpp trajectory_table.cpp
          residuals_writer.cpp trajectory_writer.cpp followed_spool.cpp followed_table.cpp query_table.cpp
          track_ids.cpp
  PUBLIC lktrack_core lktrack_calibration fmt::fmt nlohmann_json::nlohmann_json)
