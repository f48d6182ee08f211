#include "io/track_rows.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "core/text.hpp"

namespace lktrack::io {
namespace {

/// Rounds half away from zero. A float times 1000 is exact in a double.
std::int64_t thousandths(float value) {
  return static_cast<std::int64_t>(value * 1000.0 + std::copysign(0.5, value));
}

/// Builds one row in place.
class Row {
 public:
  Row& operator<<(std::string_view piece) {
    std::memcpy(end_, piece.data(), piece.size());
    end_ += piece.size();
    return *this;
  }
  Row& operator<<(std::int64_t value) {
    end_ = std::to_chars(end_, end_ + 20, value).ptr;
    return *this;
  }
  Row& operator<<(float value) {
    const std::int64_t scaled = thousandths(value), size = std::abs(scaled);
    if (scaled < 0) *end_++ = '-';
    *this << size / 1000 << ".";
    for (const int place : {100, 10, 1}) *end_++ = static_cast<char>('0' + size / place % 10);
    return *this;
  }
  std::string_view text() const { return {bytes_, end_}; }

 private:
  char bytes_[256];
  char* end_ = bytes_;
};

}  // namespace

void round_as_written(FrameTracks& frame) {
  frame.time = std::round(frame.time * 1e6) / 1e6 + 0.0;
  std::erase_if(frame.observations, [](const Observation& seen) {
    return !(std::abs(seen.x) + std::abs(seen.y) + std::abs(seen.error) <= 3 * max_coordinate);
  });
  for (Observation& seen : frame.observations) {
    for (float* value : {&seen.x, &seen.y, &seen.error}) {
      *value = static_cast<float>(static_cast<double>(thousandths(*value)) / 1000);
    }
  }
}

void append_tracks_csv(std::string& text, const FrameTracks& frame) {
  const std::string start = fmt::format("{},{:.6f},", frame.frame, frame.time);
  for (const Observation& seen : frame.observations) {
    Row row;
    row << seen.track_id << "," << seen.x << "," << seen.y << "," << seen.error << ","
        << name_of(track_end_names, seen.end) << "\n";
    text.append(start).append(row.text());
  }
}

void append_tracks_json(std::string& text, const FrameTracks& frame) {
  text +=
      fmt::format(R"({{"frame":{},"time":{:.6f},"cut":{},"tracks":[)", frame.frame, frame.time, frame.cut);
  for (const Observation& seen : frame.observations) {
    Row row;
    if (&seen != frame.observations.data()) row << ",";
    row << R"({"track_id":)" << seen.track_id << R"(,"x":)" << seen.x << R"(,"y":)" << seen.y
        << R"(,"error":)" << seen.error << R"(,"end":")" << name_of(track_end_names, seen.end) << R"("})";
    text += row.text();
  }
  text += "]}";
}

}  // namespace lktrack::io
