#include "sensors/logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "io/calibration/plain_text.hpp"
#include "io/text.hpp"
#include "math/statistics.hpp"
#include "sensors/formats.hpp"

namespace lktrack::sensors {
namespace {

namespace fs = std::filesystem;

void check_size(const fs::path& file) {
  if (std::error_code unknown; file_size(file, unknown) > max_log_bytes && !unknown) {
    throw InputError(fmt::format("{} is over the limit of {} MB for a log; cut it to the clip's stretch",
                                 file.string(), max_log_bytes >> 20));
  }
}

/// Drops the rows that repeat a time.
template <class Row>
void keep_distinct_times(std::vector<Row>& rows, const std::string& name) {
  std::ranges::stable_sort(rows, {}, &Row::time);
  const std::size_t listed = rows.size();
  rows.erase(std::ranges::unique(rows, {}, &Row::time).begin(), rows.end());
  if (4 * rows.size() < listed)
    throw InputError(fmt::format("{} repeats most of its times; write them with all their digits", name));
}

std::vector<double> lengths_of(const ImuLog& log, Vec3d ImuSample::*part) {
  std::vector<double> lengths(log.samples.size());
  std::ranges::transform(log.samples, lengths.begin(), [&](const ImuSample& row) { return norm(row.*part); });
  return lengths;
}

/// Gravity is steady, unlike a rate or an acceleration that only happens to be of its size.
bool stays_near(const std::vector<double>& lengths, double size) {
  return quantile(lengths, 0.25) > 0.8 * size && quantile(lengths, 0.75) < 1.25 * size;
}

/// An accelerometer mostly feels 1 g, or somewhat more on a racing drone. That shows its unit.
void check_forces(ImuLog& log, std::vector<std::string>& notes) {
  const std::vector<double> forces = lengths_of(log, &ImuSample::force);
  const double force = median(forces);
  if (!log.has_force || (force > 0.7 * standard_gravity && force < 2.5 * standard_gravity)) return;
  if (stays_near(lengths_of(log, &ImuSample::rate), standard_gravity) && !stays_near(forces, 1)) {
    throw InputError(fmt::format(
        "{} seems to have the accelerometer where the gyro belongs; name its columns time,gx,gy,gz,ax,ay,az",
        log.name));
  }
  if (stays_near(forces, 1)) {
    for (ImuSample& sample : log.samples) sample.force = standard_gravity * sample.force;
    notes.push_back(
        fmt::format("the accelerometer in {} reads about 1, so its unit is taken to be g", log.name));
    return;
  }
  log.has_force = false;
  notes.push_back(
      fmt::format("the accelerometer in {} reads about {:.3g}, and not gravity's 9.8 m/s², so only the gyro "
                  "is used; give its raw values, with gravity left in",
                  log.name, force));
}

ImuLog checked(ImuLog log, std::vector<std::string>& notes) {
  keep_distinct_times(log.samples, log.name);
  if (log.samples.size() < 2) throw InputError(fmt::format("{} has fewer than two gyro samples", log.name));
  check_forces(log, notes);
  return log;
}

GpsLog checked(GpsLog log, std::vector<std::string>& notes) {
  // Receivers write 0°, 0° until they have a fix.
  std::erase_if(log.fixes,
                [](const GpsFix& fix) { return fix.position.latitude == 0 && fix.position.longitude == 0; });
  if (log.fixes.empty())
    throw InputError(fmt::format("{} holds no position; the receiver was off, or had no fix", log.name));
  for (const auto& [time, place] : log.fixes) {
    if (std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 360 && std::abs(place.height) < 1e6)
      continue;
    throw InputError(
        fmt::format("{} has an impossible position at {:.3f} s; give latitude and longitude in degrees, and "
                    "height in metres",
                    log.name, time));
  }
  keep_distinct_times(log.fixes, log.name);
  if (log.heights == HeightDatum::none) {
    for (GpsFix& fix : log.fixes) fix.position.height = 0;
    notes.push_back(fmt::format("{} has no heights, so the path is taken to be level", log.name));
  }
  return log;
}

ImuLog imu_in_video(const fs::path& video, std::vector<std::string>& notes) {
  return parse_gpmf_imu(read_video_track(video, TrackKind::gpmf), video.string(), notes);
}

/// Nothing if the video has no track that could hold positions.
std::optional<GpsLog> gps_in_video(const fs::path& video, std::vector<std::string>& notes) {
  if (const auto payloads = read_video_track(video, TrackKind::gpmf); !payloads.empty())
    return parse_gpmf_gps(payloads, video.string(), notes);
  if (const auto subtitles = read_video_track(video, TrackKind::subtitles); !subtitles.empty())
    return parse_dji_subtitles(subtitles, video.string());
  return {};
}

bool is_video_file(const fs::path& path) {
  std::error_code missing;
  return is_regular_file(path, missing) && !has_image_extension(path);
}

std::optional<fs::path> sidecar_of(fs::path video, std::initializer_list<const char*> extensions) {
  if (!video.has_filename()) video = video.parent_path();
  for (const char* extension : extensions) {
    if (std::error_code missing; is_regular_file(video.replace_extension(extension), missing)) return video;
  }
  return {};
}

}  // namespace

ImuLog read_imu_log(const fs::path& file, std::vector<std::string>& notes) {
  if (has_video_extension(file)) return read_own_imu_log(file, notes);
  check_size(file);
  return checked(read_imu_table(file), notes);
}

GpsLog read_gps_log(const fs::path& file, std::vector<std::string>& notes) {
  if (has_video_extension(file)) return read_own_gps_log(file, notes);
  check_size(file);
  const std::string opening = opening_of(file), name = file.string(), extension = extension_of(file);
  const auto text = [&] { return io::read_plain_text(file, max_log_bytes / 4); };
  const auto has = [&](std::string_view words) { return opening.find(words) != std::string::npos; };
  if (has("<gpx") || has("<?xml") || extension == ".gpx") return checked(parse_gpx(text(), name), notes);
  if (has("-->") || extension == ".srt")
    return checked(parse_dji_subtitles(parse_subrip(text(), name), name), notes);
  return checked(read_gps_table(file), notes);
}

ImuLog read_own_imu_log(const fs::path& video, std::vector<std::string>& notes) {
  if (is_video_file(video)) {
    if (ImuLog log = imu_in_video(video, notes); !log.samples.empty()) return checked(std::move(log), notes);
  }
  if (const auto sidecar = sidecar_of(video, {".gcsv", ".GCSV"})) return read_imu_log(*sidecar, notes);
  if (!is_video_file(video) && has_video_extension(video)) io::open_text_input(video);  // It says why.
  throw InputError(
      fmt::format("{} has no GPMF track with a gyro, and no .gcsv file of its name beside it; editors drop "
                  "that track, so use the camera's own file, or name the log with --imu",
                  video.string()));
}

GpsLog read_own_gps_log(const fs::path& video, std::vector<std::string>& notes) {
  std::optional<GpsLog> own = is_video_file(video) ? gps_in_video(video, notes) : std::nullopt;
  const std::optional<fs::path> sidecar = sidecar_of(video, {".SRT", ".srt", ".gpx", ".GPX"});
  if (own && !(own->fixes.empty() && sidecar)) return checked(std::move(*own), notes);
  if (sidecar) return read_gps_log(*sidecar, notes);
  if (!is_video_file(video) && has_video_extension(video)) io::open_text_input(video);  // It says why.
  throw InputError(
      fmt::format("{} has no GPMF track or subtitles, and no .srt or .gpx file of its name beside it; use "
                  "the camera's own file, or name the log with --gps",
                  video.string()));
}

}  // namespace lktrack::sensors
