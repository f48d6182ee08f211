#pragma once

#include <CLI/CLI.hpp>

#include <filesystem>

#include "renderer/renderer.hpp"
#include "renderer/sensor_models.hpp"

namespace lktrack::render {

/// The logs to write beside a clip.
struct Telemetry {
  bool imu = false;
  bool gps = false;
  double metres = 1;  ///< In a unit of the scene. The pictures are the same at any size.
  ImuModel imu_model;
  GpsModel gps_model;
};

void add_telemetry_options(CLI::App& app, Telemetry& telemetry);

/// `imu.csv` and Kalibr's `mounting.yaml`, and DJI's subtitles `gps.srt`. Throws for a clip with cuts.
void write_telemetry(const Renderer& renderer, const Telemetry& telemetry, std::uint32_t seed,
                     const std::filesystem::path& folder);

}  // namespace lktrack::render
