#include <algorithm>

#include "parsers.hpp"
#include "saved_as.hpp"
#include "sensors/formats.hpp"
#include "sensors/imu_calibration.hpp"
#include "sensors/logs.hpp"

namespace lktrack::fuzz {
namespace {

template <class Row>
bool times_rise(const std::vector<Row>& rows) {
  return std::ranges::adjacent_find(rows, std::greater_equal(), &Row::time) == rows.end() &&
         std::isfinite(rows.at(0).time + rows.back().time);
}

bool is_finite_sample(const ImuSample& sample) {
  return std::isfinite(sample.time + norm(sample.rate) + norm(sample.force));
}

void as_imu_log(std::string_view bytes) {
  std::vector<std::string> notes;
  const ImuLog log = sensors::read_imu_log(saved_as("imu.txt", bytes), notes);
  expect(log.samples.size() > 1 && times_rise(log.samples), "an IMU's times rise");
  expect(std::ranges::all_of(log.samples, is_finite_sample), "an IMU's values are finite");
}

void as_gps_log(std::string_view bytes) {
  std::vector<std::string> notes;
  const GpsLog log = sensors::read_gps_log(saved_as("gps.txt", bytes), notes);
  expect(times_rise(log.fixes), "the times of fixes rise");
  for (const GpsFix& fix : log.fixes)
    expect(std::abs(fix.position.latitude) <= 90 && std::isfinite(fix.position.height),
           "a fix is on the Earth");
}

void as_gpmf(std::string_view bytes) {
  std::vector<std::string> notes;
  const std::string payload(bytes);
  const std::vector<sensors::TimedBytes> track = {{0, 1, payload}, {1, 1, payload}, {2, 1, payload}};
  const ImuLog log = sensors::parse_gpmf_imu(track, "input", notes);
  expect(std::ranges::all_of(log.samples, is_finite_sample), "GPMF's values are finite");
  if (sensors::parse_gpmf_gps(track, "input", notes).fixes.empty() && log.samples.empty())
    throw InputError("empty");
}

void as_imu_calibration(std::string_view bytes) {
  std::vector<std::string> notes;
  const SE3d mounting = sensors::find_imu_calibration({saved_as("imu.yaml", bytes), {}, {}}, notes)
                            .camera_from_imu.value_or(SE3d());
  expect(std::abs(length(mounting.rotation) - 1) < 1e-9 && norm(mounting.translation) < 20,
         "a mounting is rigid");
}

}  // namespace

int parse_as_telemetry(std::string_view bytes) {
  return accepts(as_imu_log, bytes) + accepts(as_gps_log, bytes) + accepts(as_gpmf, bytes) +
         accepts(as_imu_calibration, bytes);
}

}  // namespace lktrack::fuzz
