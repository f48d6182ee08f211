lktrack_add_module(options
  SOURCES choice_schema.cpp finish_schema.cpp job_options.cpp kinds.cpp option.cpp queries.cpp rules.cpp schema.cpp
          rig_schema.cpp stabilize_schema.cpp telemetry_schema.cpp
  PUBLIC lktrack_export lktrack_io lktrack_solver lktrack_tracking lktrack_video)
# Nothing here is hot, and the many small closures are slow to optimise.
target_compile_options(lktrack_options PRIVATE -O1)
