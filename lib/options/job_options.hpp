#pragma once

// The variables that the schema sets. Their initial values are the options' defaults.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/followed.hpp"
#include "core/solution.hpp"
#include "export/options.hpp"
#include "options/option.hpp"
#include "options/rig_options.hpp"
#include "options/telemetry_options.hpp"
#include "solver/backend.hpp"
#include "stabilize/options.hpp"
#include "tracking/options.hpp"
#include "video/encode/codec_choice.hpp"
#include "video/options.hpp"
#include "world/placement.hpp"

namespace lktrack::options {

/// In the order of SolverKind.
inline constexpr std::array<std::string_view, 3> solver_kind_names = {"auto", "cuda", "cpu"};

/// At most one of `file`, `focal`, `fov` and `focal_mm`. With none, the camera is estimated.
struct CameraOptions {
  std::filesystem::path file;
  std::optional<double> focal;  ///< fx in pixels.
  std::optional<double> fov;    ///< Across the upright frame's width, in degrees.
  std::optional<double> focal_mm;
  std::optional<double> sensor_width;  ///< In millimetres, along the rows of the stored picture.
  bool refine = false;
  bool zoom = false;
  bool turntable = false;
  std::optional<double> readout_ms;  ///< Estimated if not given.
  bool loops = true;

  bool is_given() const { return !file.empty() || focal || fov || focal_mm; }
};

/// Changes to the tracks that the solver is given.
struct RepairOptions {
  std::vector<std::int64_t> dropped;
  std::filesystem::path dropped_list;
  std::optional<double> drop_above;  ///< A track's RMS reprojection error, in pixels.
  std::filesystem::path added;
};

/// An empty path is not written.
struct OutputOptions {
  std::filesystem::path result;  ///< Tracks as CSV, or tracks and trajectory as JSON.
  std::filesystem::path trajectory;
  std::filesystem::path summary;
  std::filesystem::path camera;
  std::filesystem::path residuals;
  std::filesystem::path first_frame;
  bool tracks = true;
  bool solve = true;
  std::optional<int> segment;  ///< For outputs that hold only one; by default the largest.
  world::Options world;
  exports::ExportOptions exports;
};

/// What only `follow` and `plane` take.
struct ChoiceOptions {
  std::optional<Quad> corners;
  std::optional<std::int64_t> frame;  ///< In which the user measured the pixels; by default the first.
  std::optional<Ruler> ruler;
  std::optional<Vec2d> zero;
  bool steady = false;
  std::filesystem::path insert;
  std::vector<exports::PinFile> pins;

  bool is_measured() const { return ruler || zero || steady; }
};

/// What only `stabilize` takes. Its video is OutputOptions::result.
struct SteadyOptions {
  stabilize::Options path;
  video::VideoCodec codec = video::VideoCodec::automatic;
  int crf = 18;
  std::filesystem::path transforms;
};

struct JobOptions {
  explicit JobOptions(JobKind job_kind = JobKind::track);

  /// A `follow` or `plane` job that has nothing to follow yet writes only the page on which to choose it.
  bool only_picks() const { return follows_choice(kind) && points.empty() && !choice.corners; }

  /// The pictures: those of the input, or those behind a track file. Empty if there are none.
  const std::filesystem::path& clip() const { return kind == JobKind::solve ? tracked_clip : input; }

  JobKind kind;
  std::filesystem::path input;
  std::filesystem::path tracked_clip;  ///< That the track file was made from.
  video::Options video;
  tracking::TrackerOptions tracker;
  std::filesystem::path points;
  std::filesystem::path add_points;
  ChoiceOptions choice;
  SteadyOptions steady;
  CameraOptions camera;
  RigOptions rig;
  TelemetryOptions telemetry;
  RepairOptions repair;
  OutputOptions output;
  bool live = false;  ///< Print each frame's provisional pose.
  std::string tracker_device = "auto";
  solver::SolverKind solver = solver::SolverKind::automatic;
  std::optional<Verdict> required_verdict;
  std::optional<double> min_solved;
  std::optional<double> max_rmse;
  std::optional<std::array<int, 2>> size;  ///< Of the frames behind a track file.
};

}  // namespace lktrack::options
