#pragma once

#include <filesystem>

#include "core/telemetry.hpp"

namespace lktrack::sensors {

/// The files of a job that may describe its IMU, or lie beside one that does. Any may be empty.
struct CalibrationPlaces {
  std::filesystem::path given;
  std::filesystem::path camera;
  std::filesystem::path log;
};

/// Takes each value from the first of these that has it: the given file, the camera's, EuRoC's
/// `imu0/sensor.yaml`, and a YAML file with `imu` in its name beside the camera's. Throws InputError for a
/// fault in the first two. A faulty file that was only found is passed over, with a note.
ImuCalibration find_imu_calibration(const CalibrationPlaces& places, std::vector<std::string>& notes);

}  // namespace lktrack::sensors
