#include "renderer/telemetry.hpp"

#include <fstream>
#include <iomanip>

namespace lktrack::render {
namespace {

std::ofstream open_log(const std::filesystem::path& file) {
  std::ofstream stream;
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream.open(file);
  stream << std::fixed << std::setprecision(8) << std::setfill('0');
  return stream;
}

void write_imu(const std::vector<ImuSample>& samples, const std::filesystem::path& file) {
  std::ofstream stream = open_log(file);
  stream << "#timestamp [ns],w_RS_S_x,w_RS_S_y,w_RS_S_z,a_RS_S_x,a_RS_S_y,a_RS_S_z\n";
  for (const auto& [time, rate, force] : samples) {
    stream << std::llround(1e9 * time);
    for (const double value : rate.values) stream << ',' << value;
    for (const double value : force.values) stream << ',' << value;
    stream << '\n';
  }
}

void write_mounting(const ImuModel& model, const std::filesystem::path& file) {
  std::ofstream stream = open_log(file);
  stream << "cam0:\n  timeshift_cam_imu: " << model.offset << "\n  T_cam_imu:\n";
  const auto m = to_matrix4(model.camera_from_imu);
  for (int row = 0; row < 4; ++row)
    stream << "  - [" << m(row, 0) << ", " << m(row, 1) << ", " << m(row, 2) << ", " << m(row, 3) << "]\n";
}

void write_subtitles(const std::vector<GpsFix>& fixes, double period, const std::filesystem::path& file) {
  std::ofstream stream = open_log(file);
  const auto write_time = [&](double seconds) {
    const long ms = std::lround(1000 * seconds);
    stream << std::setw(2) << ms / 3'600'000 << ':' << std::setw(2) << ms / 60'000 % 60 << ':' << std::setw(2)
           << ms / 1000 % 60 << ',' << std::setw(3) << ms % 1000;
  };
  for (int number = 0; const auto& [time, place] : fixes) {
    stream << ++number << '\n';
    write_time(time);
    stream << " --> ";
    write_time(time + period);
    stream << "\n[latitude: " << place.latitude << "] [longitude: " << place.longitude
           << "] [altitude: " << place.height << "]\n\n";
  }
}

}  // namespace

void add_telemetry_options(CLI::App& app, Telemetry& telemetry) {
  app.option_defaults()->group("An IMU and GPS");
  app.add_flag("--imu", telemetry.imu, "Write imu.csv, and its true mounting and offset as mounting.yaml");
  app.add_option("--imu-offset", telemetry.imu_model.offset, "The IMU's time minus the video's, in seconds");
  app.add_flag("--gps", telemetry.gps,
               "Write gps.srt; the scene's origin is at 46.5°N 7.25°E, 800 m, and its z is north");
  app.add_option("--gps-noise", telemetry.gps_model.noise, "In metres along each axis");
  app.add_option("--gps-rate", telemetry.gps_model.rate, "Fixes a second")->check(CLI::Range(0.1, 100.0));
  app.add_option("--metres", telemetry.metres,
                 "The metres in a unit of groundtruth.tum; 30 makes a flight of a walk")
      ->check(CLI::Range(0.01, 1000.0));
}

void write_telemetry(const Renderer& renderer, const Telemetry& telemetry, std::uint32_t seed,
                     const std::filesystem::path& folder) {
  if (!telemetry.imu && !telemetry.gps) return;
  if (renderer.clip().shots.size() > 1)
    throw std::invalid_argument("--imu and --gps need a clip without cuts");
  const CameraPath path = [&](double seconds) {
    const SE3d pose = renderer.clip().shots[0].path(seconds);
    return SE3d{pose.rotation, telemetry.metres * pose.translation};
  };
  const double end = renderer.time(renderer.frames() - 1);
  if (telemetry.imu) {
    write_imu(record_imu(path, telemetry.imu_model, -0.5, end + 0.5, seed), folder / "imu.csv");
    write_mounting(telemetry.imu_model, folder / "mounting.yaml");
  }
  if (telemetry.gps)
    write_subtitles(record_gps(path, telemetry.gps_model, 0, end, seed), 1 / telemetry.gps_model.rate,
                    folder / "gps.srt");
}

}  // namespace lktrack::render
