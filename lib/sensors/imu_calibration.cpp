#include "sensors/imu_calibration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/calibration/document.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::sensors {
namespace {

using io::calibration::Entry;
using io::calibration::Invalid;
using Keys = std::initializer_list<std::string_view>;

/// The first at any depth, which in Kalibr's files is that of cam0 or imu0.
const Entry* find_within(const Entry& entry, Keys keys) {
  const Entry* found = entry.find(keys);
  for (auto child = entry.children.begin(); found == nullptr && child != entry.children.end(); ++child)
    found = find_within(*child, keys);
  return found;
}

std::optional<double> number_in(const Entry& root, Keys keys, double least, double most) {
  const Entry* entry = find_within(root, keys);
  if (entry == nullptr) return {};
  if (entry->numbers.size() == 1 && entry->numbers[0] >= least && entry->numbers[0] <= most)
    return entry->numbers[0];
  throw Invalid(
      fmt::format("has a value for `{}` that is not a number from {} to {}", entry->key, least, most));
}

std::optional<SE3d> pose_in(const Entry& root, Keys keys) {
  const Entry* entry = find_within(root, keys);
  if (entry == nullptr) return {};
  Matrix<double, 3, 4> rows;
  if (entry->numbers.size() == 12 || entry->numbers.size() == 16)
    std::copy_n(entry->numbers.begin(), 12, rows.values);
  const Mat3d matrix = rows.block<3, 3>(0, 0);
  const SE3d pose{from_matrix(matrix), rows.block<3, 1>(0, 3)};
  if (!(norm(to_matrix3(pose.rotation) - matrix) < 0.02))
    throw Invalid(fmt::format("has a `{}` that is not a 4x4 matrix of a rotation and a shift", entry->key));
  if (!(norm(pose.translation) < 10))
    throw Invalid(fmt::format("has a `{}` that shifts by over 10; give it in metres", entry->key));
  return pose;
}

/// What the files have said so far. EuRoC mounts each sensor on a body, in a file of its own.
struct Findings {
  ImuCalibration calibration;
  std::optional<SE3d> body_from_camera, body_from_imu;

  bool has_mounting() const { return calibration.camera_from_imu || body_from_camera; }
  bool is_empty() const {
    return !has_mounting() && !body_from_imu && !calibration.force_noise && !calibration.rate_noise &&
           !calibration.offset;
  }

  void complete_from(const Findings& other) {
    const auto fill = [](auto& value, const auto& from) {
      if (!value) value = from;
    };
    if (!has_mounting()) {
      calibration.camera_from_imu = other.calibration.camera_from_imu;
      body_from_camera = other.body_from_camera;
    }
    fill(body_from_imu, other.body_from_imu);
    for (const auto value : {&ImuCalibration::offset, &ImuCalibration::force_noise,
                             &ImuCalibration::force_walk, &ImuCalibration::rate_noise})
      fill(calibration.*value, other.calibration.*value);
  }
};

Findings findings_in(const Entry& root) {
  Findings found;
  ImuCalibration& values = found.calibration;
  values.offset = number_in(root, {"timeshiftcamimu"}, -1e4, 1e4);
  values.force_noise = number_in(root, {"accelerometernoisedensity", "imunoiseacc"}, 0, 10);
  values.force_walk = number_in(root, {"accelerometerrandomwalk", "imuaccwalk"}, 0, 10);
  values.rate_noise = number_in(root, {"gyroscopenoisedensity", "imunoisegyro"}, 0, 10);
  values.camera_from_imu = pose_in(root, {"tcamimu"});
  // Basalt has a list of quaternions under this name, which is left to be estimated.
  const Keys inverted = {"timucam", "imutbc1", "tbc"};
  const Entry* sensor = root.find({"sensortype"});
  if (const Entry* entry = find_within(root, inverted); entry != nullptr && !entry->numbers.empty()) {
    found.body_from_camera = pose_in(root, inverted);
    found.body_from_imu.emplace();
  } else {
    const bool is_imu = sensor != nullptr ? sensor->text == "imu" : values.rate_noise.has_value();
    (is_imu ? found.body_from_imu : found.body_from_camera) = pose_in(root, {"tbs"});
  }
  return found;
}

/// A camera's file need not be YAML at all.
Findings read_findings(const std::filesystem::path& file, bool must_be_yaml) {
  const std::string contents = io::read_plain_text(file, 16 << 20);
  std::string_view text = contents;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  bool is_yaml = false;
  try {
    io::calibration::check_length(text);
    const Entry root = io::calibration::parse_yaml(text);
    is_yaml = true;
    return findings_in(root);
  } catch (const Invalid& error) {
    if (!is_yaml && !must_be_yaml) return {};
    throw InputError(fmt::format("the calibration {} {}", file.string(), error.what()));
  }
}

std::vector<std::filesystem::path> files_beside(const CalibrationPlaces& places) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  const std::filesystem::path folder = absolute(places.camera, ignored).parent_path();
  if (places.camera.filename() == "sensor.yaml") files.push_back(folder.parent_path() / "imu0/sensor.yaml");
  if (places.log.filename() == "data.csv") files.push_back(places.log.parent_path() / "sensor.yaml");
  if (!places.camera.empty()) {
    const std::size_t first = files.size();
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      const std::string name = lower_case(entry.path().filename().string()), extension = extension_of(name);
      if (name.find("imu") != std::string::npos && (extension == ".yaml" || extension == ".yml"))
        files.push_back(entry.path());
    }
    std::sort(files.begin() + static_cast<std::ptrdiff_t>(first), files.end());
  }
  std::erase_if(files, [&](const auto& file) { return !is_regular_file(file, ignored); });
  return files;
}

}  // namespace

ImuCalibration find_imu_calibration(const CalibrationPlaces& places, std::vector<std::string>& notes) {
  Findings known;
  if (!places.given.empty()) {
    known = read_findings(places.given, true);
    if (known.is_empty()) {
      throw InputError(
          fmt::format("the calibration {} says nothing of an IMU: expected Kalibr's T_cam_imu, EuRoC's T_BS, "
                      "or accelerometer_noise_density",
                      places.given.string()));
    }
  }
  if (!places.camera.empty() && !is_stream_name(places.camera))
    known.complete_from(read_findings(places.camera, false));

  std::vector<Findings> beside;
  for (const std::filesystem::path& file : files_beside(places)) {
    try {
      beside.push_back(read_findings(file, true));
    } catch (const InputError& error) {
      notes.push_back(fmt::format("{}, so it is not used for the IMU", error.what()));
    }
  }
  if (!known.has_mounting() && std::ranges::count_if(beside, &Findings::has_mounting) > 1) {
    notes.push_back(fmt::format(
        "several files beside {} give an IMU's mounting, so it is estimated; name one with --imu-calibration",
        places.camera.string()));
    std::erase_if(beside, [](const Findings& found) { return found.has_mounting(); });
  }
  for (const Findings& found : beside) known.complete_from(found);
  if (!known.calibration.camera_from_imu && known.body_from_camera)
    known.calibration.camera_from_imu =
        inverse(*known.body_from_camera) * known.body_from_imu.value_or(SE3d());
  return known.calibration;
}

}  // namespace lktrack::sensors
