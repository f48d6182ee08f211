#include "pipeline/telemetry/load.hpp"

#include "sensors/imu_calibration.hpp"
#include "sensors/logs.hpp"

namespace lktrack::pipeline {

std::shared_ptr<const Telemetry> load_telemetry(const options::JobOptions& job,
                                                std::vector<std::string>& warnings) {
  const auto& [imu, imu_calibration, gps] = job.telemetry;
  if (!imu.is_given() && !gps.is_given()) return nullptr;
  const auto telemetry = std::make_shared<Telemetry>();
  if (imu.is_given()) {
    ImuLog& log = telemetry->imu.emplace(imu.is_own ? sensors::read_own_imu_log(job.clip(), warnings)
                                                    : sensors::read_imu_log(imu.file, warnings));
    log.calibration = sensors::find_imu_calibration({imu_calibration, job.camera.file, imu.file}, warnings);
    if (imu.offset) log.calibration.offset = imu.offset;
  }
  if (gps.is_given()) {
    GpsLog& log = telemetry->gps.emplace(gps.is_own ? sensors::read_own_gps_log(job.clip(), warnings)
                                                    : sensors::read_gps_log(gps.file, warnings));
    log.offset = gps.offset;
  }
  return telemetry;
}

}  // namespace lktrack::pipeline
