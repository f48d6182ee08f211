lktrack_add_module(calibration
  SOURCES calibration.cpp camera_values.cpp document.cpp fit.cpp keyed_formats.cpp lens_coefficients.cpp
          lens_names.cpp line_formats.cpp plain_text.cpp sphere_models.cpp stereo.cpp stereo_documents.cpp
  PUBLIC lktrack_core
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json opencv_core yaml-cpp::yaml-cpp)
