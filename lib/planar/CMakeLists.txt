lktrack_add_module(planar
  SOURCES alignment.cpp fit.cpp lens.cpp locator.cpp outline.cpp patch.cpp plane.cpp plane_tracker.cpp prediction.cpp
          search.cpp target.cpp view.cpp
  PUBLIC lktrack_core lktrack_tracking
  PRIVATE fmt::fmt opencv_core opencv_imgproc opencv_features2d opencv_calib3d)
