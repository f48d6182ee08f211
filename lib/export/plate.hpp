#pragma once

#include "core/solution.hpp"
#include "export/options.hpp"

namespace lktrack::exports {

/// The undistorted picture that the ST maps make, and that the exported cameras see.
struct Plate {
  Camera camera;          ///< A centred pinhole, with the lens's focal length and pixel aspect.
  double film_width = 0;  ///< In millimetres, of which the footage's own width is 36.
  double share_kept =
      1;  ///< Of the footage, with overscan. It is less than 1 only if the size is at its bound.

  /// The camera at a frame's own focal length.
  Camera at(double focal) const {
    return centred_camera(camera.width, camera.height, focal, camera.fy / camera.fx);
  }
};

/// With overscan it grows equally on opposite sides, until it holds every pixel of every frame.
Plate plate_of(const Solution& solution, int segment, bool overscan);

/// Where these exports' plates lose pixels, or where their cameras do not fit the pictures that the user has.
std::vector<std::string> plate_warnings(const Solution& solution, int segment, const ExportOptions& options);

}  // namespace lktrack::exports
