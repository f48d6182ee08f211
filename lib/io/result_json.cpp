#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/errors.hpp"
#include "io/json.hpp"
#include "io/result_formats.hpp"
#include "io/text.hpp"
#include "io/track_rows.hpp"

namespace lktrack::io {
namespace {

double bounded_member(const Json& object, const char* key, double limit) {
  const double value = object.at(key);
  if (std::abs(value) > limit) throw std::invalid_argument(fmt::format("{} {} is out of range", key, value));
  return value;
}

std::int64_t count_member(const Json& object, const char* key, std::int64_t limit) {
  const Json& value = object.at(key);
  if (value.is_number_unsigned() && value.get<std::uint64_t>() <= static_cast<std::uint64_t>(limit))
    return value;
  throw std::invalid_argument(fmt::format("{} must be a whole number from 0 to {}", key, limit));
}

FramePose pose_from_json(const Json& row) {
  FramePose pose;
  pose.frame = count_member(row, "frame", max_frame_number);
  pose.time = row.at("time");
  pose.solved = row.at("status") == "solved";
  if (!pose.solved) return pose;
  pose.segment = static_cast<int>(count_member(row, "segment", max_frame_number));
  const Quaterniond rotation{row.at("qw"), row.at("qx"), row.at("qy"), row.at("qz")};
  if (!is_nearly_unit(rotation)) throw std::invalid_argument("a quaternion does not have length 1");
  const auto position = [&](const char* key) { return bounded_member(row, key, 1e15); };
  pose.world_from_camera = {unit(rotation), {position("tx"), position("ty"), position("tz")}};
  return pose;
}

/// Takes each row out of the document as soon as it is parsed: a tree of them would be 20 times as large.
struct RowCollector {
  std::string section;
  std::vector<Observation> observations;
  std::vector<FrameTracks> frames;
  std::vector<FramePose> poses;

  bool keep(int depth, Json::parse_event_t event, const Json& value) {
    if (depth > 8) throw std::invalid_argument("it is nested too deeply");
    if (event == Json::parse_event_t::key && depth == 1) section = value;
    if (event != Json::parse_event_t::object_end) return true;
    if (section == "frames" && depth == 4) {
      observations.push_back({count_member(value, "track_id", INT64_MAX),
                              static_cast<float>(bounded_member(value, "x", max_coordinate)),
                              static_cast<float>(bounded_member(value, "y", max_coordinate))});
      if (const auto end = value.find("end"); end != value.end() && end->is_string())
        observations.back().end = track_end_named(end->get_ref<const std::string&>());
    } else if (section == "frames" && depth == 2) {
      frames.push_back({count_member(value, "frame", max_frame_number),
                        bounded_member(value, "time", 1e12),
                        value.value("cut", false),
                        observations,
                        {}});
      observations.clear();
    } else if (section == "trajectory" && depth == 2) {
      poses.push_back(pose_from_json(value));
    } else {
      return true;
    }
    return false;
  }
};

ResultFile parse_result_json(std::istream& file, const std::filesystem::path& path) {
  RowCollector rows;
  const Json rest =
      Json::parse(file, [&](int depth, auto event, Json& value) { return rows.keep(depth, event, value); });
  if (count_member(rest, "format_version", INT64_MAX) > format_version) {
    throw InputError(fmt::format("{} was written by a newer lktrack; update this one", path.string()));
  }
  ResultFile result;
  if (!rows.frames.empty()) {
    put_in_order(rows.frames, path);
    result.tracks = {std::move(rows.frames), true, setup_from_json(rest.at("setup"))};
  }
  std::ranges::sort(rows.poses, {}, [](const FramePose& pose) { return std::pair(pose.time, pose.frame); });
  if (!rows.poses.empty()) result.trajectory = {std::move(rows.poses), true, true};
  if (!result.tracks && !result.trajectory) throw std::invalid_argument("it has no frames and no trajectory");
  return result;
}

}  // namespace

ResultFile read_result_json(const std::filesystem::path& path) {
  std::ifstream file = open_text_input(path);
  std::string problem;
  try {
    return parse_result_json(file, path);
  } catch (const Json::exception& error) {
    problem = error.what();
    problem.erase(0, problem.find("] ") + 2);  // The library's own error number.
  } catch (const std::invalid_argument& error) {
    problem = error.what();
  }
  throw InputError(fmt::format("{} is not a result of lktrack: {:.200}", path.string(), problem));
}

}  // namespace lktrack::io
