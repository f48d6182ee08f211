#pragma once

// The CSV files of `follow` and `plane`.

#include <span>
#include <string>

#include "core/followed.hpp"

namespace lktrack::io {

std::string followed_header(bool is_measured);

/// One row for each query. `measurements` is empty, or has one for each too.
void append_followed_rows(std::string& text, const std::vector<Query>& queries, const FollowedFrame& frame,
                          std::span<const Measurement> measurements);

inline constexpr std::string_view plane_header = "frame,time,status,x0,y0,x1,y1,x2,y2,x3,y3,confidence\n";

void append_plane_row(std::string& text, const FollowedFrame& frame);

}  // namespace lktrack::io
