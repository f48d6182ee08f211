#include <algorithm>

#include "checks.hpp"
#include "command.hpp"
#include "compare/tracks.hpp"
#include "compare/trajectories.hpp"
#include "console.hpp"
#include "core/errors.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "options/kinds.hpp"

namespace lktrack::app {
namespace {

using options::choice_option, options::number_option, options::output_option, options::share_option;

/// In the expected path's units, or as a share of its length.
struct Length {
  double value = 0;
  bool is_share = false;

  /// A camera that stays in place has a path of no length, and is still allowed its rounding.
  double along(double path_length) const { return is_share ? value * path_length + 1e-12 : value; }
};

struct CompareOptions {
  compare::PathComparisonOptions paths;
  std::optional<Length> max_ate, max_rpe;
  std::optional<double> max_rotation, max_orientation, min_posed;
  compare::TrackMatch match = compare::TrackMatch::id;
  std::optional<double> max_distance, min_matched;
  std::filesystem::path junit;

  bool limits_path_errors() const { return max_ate || max_rpe || max_rotation || max_orientation; }
  bool limits_paths() const { return limits_path_errors() || min_posed; }
  bool limits_tracks() const { return max_distance || min_matched; }
};

Option length_option(const char* name, const char* help, std::optional<Length>& target) {
  const auto set = [&target](const std::string& text) {
    target = text.ends_with('%') ? Length{options::parse_share(text), true}
                                 : Length{options::number_between(text, 0.0, 1e9)};
  };
  return {name, "LENGTH", help, Option::Kind::number, set, {}};
}

io::Json check_paths(const compare::PathComparison& result, CompareOptions options,
                     std::vector<Check>& checks) {
  if (!options.limits_path_errors()) {
    options.max_ate = {0.01, true};
    options.max_orientation = 1;
  }
  const compare::PathErrors errors = result.errors.value_or(compare::PathErrors{});
  const auto check = [&](const char* option, double value, std::optional<double> limit) {
    if (limit) checks.push_back({option, result.errors ? std::optional(value) : std::nullopt, *limit});
  };
  checks.push_back({"min-posed", result.posed, options.min_posed.value_or(0.95)});
  if (options.max_ate) check("max-ate", errors.ate, options.max_ate->along(errors.path_length));
  if (options.max_rpe) check("max-rpe", errors.rpe, options.max_rpe->along(errors.path_length));
  check("max-rotation", errors.rotation_deg, options.max_rotation);
  check("max-orientation", errors.orientation_deg, options.max_orientation);

  io::Json json = {{"pairs", result.pairs}, {"posed", result.posed}};
  if (!result.errors) return json;
  json.update({{"path_length", errors.path_length},
               {"scale", errors.scale},
               {"ate", errors.ate},
               {"ate_percent_of_path",
                errors.path_length > 0 ? io::Json(100 * errors.ate / errors.path_length) : io::Json()},
               {"ate_max", errors.ate_max},
               {"rotation_deg", errors.rotation_deg},
               {"orientation_deg", errors.orientation_deg},
               {"rpe", errors.rpe},
               {"rpe_rotation_deg", errors.rpe_rotation_deg}});
  return json;
}

io::Json check_tracks(const compare::TrackComparison& result, const CompareOptions& options,
                      std::vector<Check>& checks) {
  checks.push_back({"min-matched", result.matched, options.min_matched.value_or(0.95)});
  checks.push_back({"max-distance", result.matched > 0 ? std::optional(result.rms_distance) : std::nullopt,
                    options.max_distance.value_or(0.1)});
  return {{"expected", result.expected},
          {"actual", result.actual},
          {"pairs", result.pairs},
          {"matched", result.matched},
          {"rms_distance", result.rms_distance},
          {"median_distance", result.median_distance},
          {"max_distance", result.max_distance}};
}

/// Two JSON results hold both tracks and paths. Tolerances for only one of the two choose it.
io::Json compare_results(const std::vector<std::string>& files, const CompareOptions& options,
                         std::vector<Check>& checks) {
  const io::ResultFile expected = io::read_result(files[0]), actual = io::read_result(files[1]);
  const bool has_paths = expected.trajectory && actual.trajectory,
             has_tracks = expected.tracks && actual.tracks;
  if (!has_paths && !has_tracks) {
    throw UsageError(fmt::format("{} holds tracks and {} a trajectory; compare two of a kind",
                                 files[!expected.tracks], files[!!expected.tracks]));
  }
  if ((options.limits_paths() && !has_paths) || (options.limits_tracks() && !has_tracks)) {
    throw UsageError(fmt::format("a tolerance is for {}, which these files do not both hold",
                                 has_paths ? "tracks" : "trajectories"));
  }
  io::Json json = {{"format_version", io::format_version}};
  if (expected.trajectory && actual.trajectory && (options.limits_paths() || !options.limits_tracks())) {
    json["trajectory"] = check_paths(
        compare::compare_paths(*expected.trajectory, *actual.trajectory, options.paths), options, checks);
  }
  if (expected.tracks && actual.tracks && (options.limits_tracks() || !options.limits_paths())) {
    json["tracks"] = check_tracks(compare::compare_tracks(*expected.tracks, *actual.tracks, options.match),
                                  options, checks);
  }
  return json;
}

pipeline::Outcome compare(const std::vector<std::string>& files, const CompareOptions& options) {
  std::optional<io::OutputFile> junit;
  for (const std::string& file : files) {
    if (std::error_code ignored; std::filesystem::equivalent(file, options.junit, ignored)) {
      throw UsageError(fmt::format("the output {} is also an input; choose another name", file));
    }
  }
  if (!options.junit.empty()) junit.emplace(options.junit);
  std::vector<Check> checks;
  io::Json json = compare_results(files, options, checks);
  const bool passed = std::ranges::all_of(checks, &Check::passed);
  json["passed"] = passed;
  if (junit) {
    junit->write(format_junit(files[0], checks));
    junit->commit();
  }
  if (options.junit != "-") print_data(io::dump_json(json, 2));
  for (const Check& check : checks) {
    check.passed() ? log_info("passed: " + check.describe()) : log_error("failed: " + check.describe());
  }
  return passed ? pipeline::Outcome::done : pipeline::Outcome::gate;
}

}  // namespace

Command compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  compare::PathComparisonOptions& paths = options->paths;
  return {
      "compare",
      "Compare two track files or two trajectories, and fail with exit code 6 past a tolerance.",
      {"EXPECTED", "ACTUAL"},
      {{"Trajectories (CSV, JSON, TUM or KITTI)",
        {length_option("max-ate", "RMS position error: 0.02, or 1% of the path's length", options->max_ate),
         length_option("max-rpe", "RMS error of each step, likewise", options->max_rpe),
         number_option("max-rotation", "DEG", "RMS rotation error after aligning the positions",
                       options->max_rotation, 0.0, 180.0),
         number_option("max-orientation", "DEG", "The same after aligning the orientations",
                       options->max_orientation, 0.0, 180.0),
         share_option("min-posed", "The least share of expected poses that are found [95%]",
                      options->min_posed),
         choice_option("align", "How the paths are brought together", paths.alignment,
                       compare::alignment_names),
         number_option("max-time-diff", "SECONDS", "Between poses that are paired", paths.max_time_difference,
                       0.0, 1e3),
         number_option("rpe-delta", "N", "The length of a step, in poses", paths.rpe_delta, 1, 1'000'000)}},
       {"Tracks (CSV or JSON)",
        {number_option("max-distance", "PX", "RMS distance between paired observations [0.1]",
                       options->max_distance, 0.0, 1e6),
         share_option("min-matched", "The least share of observations that are paired [95%]",
                      options->min_matched),
         choice_option("match", "How tracks find their partners", options->match,
                       compare::track_match_names)}},
       {"Output", {output_option("junit", "A JUnit XML report", options->junit)}}},
      R"(The figures go to stdout as JSON. If no error of a trajectory is limited, --max-ate 1% --max-orientation 1 apply.

Examples:
  lktrack compare groundtruth.tum tracks.trajectory.csv --max-ate 0.5% --junit report.xml
  lktrack compare old.csv new.csv --max-distance 0.05)",
      [options](const Arguments& arguments) { return compare(arguments.inputs, *options); }};
}

}  // namespace lktrack::app
