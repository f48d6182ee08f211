# These see only what a user sees: the installed headers and the shared library.
if(TARGET lktrack_api)
  lktrack_add_tests(api SOURCES control_test.cpp job_test.cpp stream_test.cpp LINK lktrack::lktrack nlohmann_json::nlohmann_json)
  target_compile_options(test_api PRIVATE -O0)
endif()
