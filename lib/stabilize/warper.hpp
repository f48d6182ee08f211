#pragma once

#include <memory>

#include "stabilize/shot.hpp"
#include "tracking/device.hpp"
#include "video/convert/planes.hpp"

namespace lktrack::stabilize {

/// Makes steady frames in OpenCL, by bicubic interpolation in each plane. Failures are DeviceErrors.
class Warper {
 public:
  Warper(std::shared_ptr<tracking::TrackerDevice> device, const video::PlanarFormat& source);
  ~Warper();

  /// That of the source, but players need even sides, so an odd one loses its last row or column.
  const video::PlanarFormat& format() const;

  /// `frame` belongs to `shot`, which is planned and must not change or move between calls.
  video::AvPointer<AVFrame> warp(const AVFrame& source, const Shot& shot, const FrameMotion& frame);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace lktrack::stabilize
