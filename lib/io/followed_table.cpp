#include "io/followed_table.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace lktrack::io {

std::string followed_header(bool is_measured) {
  return fmt::format("frame,time,track_id,name,x,y,visible,confidence{}\n", is_measured ? ",X,Y,vX,vY" : "");
}

void append_followed_rows(std::string& text, const std::vector<Query>& queries, const FollowedFrame& frame,
                          std::span<const Measurement> measurements) {
  const auto out = std::back_inserter(text);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const FollowedPoint& point = frame.points[i];
    fmt::format_to(out, "{},{:.6f},{},{},{:.3f},{:.3f},{:d},{:.3f}", frame.index, frame.time,
                   queries[i].track_id, csv_text(queries[i].name), point.pixel[0], point.pixel[1],
                   point.visible, point.confidence);
    if (!measurements.empty()) {
      const auto& [position, velocity] = measurements[i];
      for (const double value : {position[0], position[1], velocity[0], velocity[1]}) {
        text += ',';
        if (std::isfinite(value)) fmt::format_to(out, "{:.7g}", value + 0.0);  // Adding 0 turns −0 into 0.
      }
    }
    text += '\n';
  }
}

void append_plane_row(std::string& text, const FollowedFrame& frame) {
  const auto out = std::back_inserter(text);
  const bool is_solved = frame.points[0].visible;
  fmt::format_to(out, "{},{:.6f},{}", frame.index, frame.time, is_solved ? "solved" : "lost");
  for (const FollowedPoint& corner : frame.points) {
    text += is_solved ? fmt::format(",{:.3f},{:.3f}", corner.pixel[0], corner.pixel[1]) : ",,";
  }
  fmt::format_to(out, ",{:.3f}\n", frame.points[0].confidence);
}

}  // namespace lktrack::io
