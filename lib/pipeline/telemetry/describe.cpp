#include "pipeline/telemetry/describe.hpp"

#include <fmt/format.h>

#include "core/telemetry.hpp"
#include "core/text.hpp"
#include "pipeline/assess.hpp"

namespace lktrack::pipeline {
namespace {

std::string describe_world(const Segment& segment) {
  std::string text = segment.is_metric ? "; metres" : "; arbitrary units";
  if (segment.scale_sigma) text += fmt::format(" ±{:.1f}%", 100 * *segment.scale_sigma);
  if (segment.up_sigma_deg) text += fmt::format(", up ±{:.1f}°", *segment.up_sigma_deg);
  return text;
}

}  // namespace

std::vector<std::string> describe_telemetry(const Solution& solution) {
  std::vector<std::string> lines;
  const std::optional<int> largest = choose_segment(solution, {});
  if (!largest) return lines;
  const Segment& segment = solution.segments[*largest];
  if (const ImuFit* imu = solution.imu.get()) {
    lines.push_back(fmt::format("IMU: offset {:.1f} ms ({}), axes {} ({}), rates agree to {:.1f}°/s",
                                1000 * imu->clock.offset, name_of(provenance_names, imu->clock.source),
                                nearest_axes(*imu), name_of(provenance_names, imu->mounting),
                                imu->rate_rmse_deg));
  }
  if (const GpsFit* gps = segment.gps.get()) {
    lines.push_back(
        fmt::format("GPS: offset {:.2f} s ({}), {} of {} fixes agree to {:.2f} m, and {:.2f} m in height",
                    gps->clock.offset, name_of(provenance_names, gps->clock.source), gps->inliers, gps->fixes,
                    gps->horizontal_rmse, gps->vertical_rmse));
  }
  if (!lines.empty()) lines.back() += describe_world(segment);
  return lines;
}

}  // namespace lktrack::pipeline
