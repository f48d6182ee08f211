#include "io/residuals_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace lktrack::io {

std::string format_residuals(const std::vector<TrackResidual>& residuals) {
  std::string text = "track_id,segment,first_frame,last_frame,observations,rmse,role,X,Y,Z\n";
  for (const TrackResidual& row : residuals) {
    const bool is_measured = row.role != TrackRole::unused;
    text +=
        fmt::format("{},{},{},{},{},{},{},{}\n", row.track_id, is_measured ? fmt::to_string(row.segment) : "",
                    row.first_frame, row.last_frame, row.observations,
                    is_measured ? fmt::format("{:.3f}", row.rmse) : "", name_of(track_role_names, row.role),
                    row.position ? fmt::format("{:.9g}", fmt::join(row.position->values, ",")) : ",,");
  }
  return text;
}

}  // namespace lktrack::io
