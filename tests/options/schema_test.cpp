#include "options/schema.hpp"

#include <catch2/catch.hpp>
#include <set>

#include "core/errors.hpp"
#include "options/kinds.hpp"
#include "options/queries.hpp"
#include "options/rules.hpp"
#include "support/has_message.hpp"

namespace lktrack::options {
namespace {

using Paths = std::set<std::filesystem::path>;

JobOptions checked(const std::vector<Setting>& settings, JobKind kind = JobKind::track) {
  JobOptions job = make_job(kind, "-", settings);
  validate(job);
  return job;
}

void check_refused(const std::vector<Setting>& settings, const std::string& words) {
  CHECK_THROWS_MATCHES(checked(settings), UsageError, test::has_message(words));
}

Paths as_set(const std::vector<std::filesystem::path>& paths) {
  return {paths.begin(), paths.end()};
}

TEST_CASE("each kind of job has complete options with distinct names") {
  JobOptions job(GENERATE(JobKind::track, JobKind::stream, JobKind::solve, JobKind::probe, JobKind::follow,
                          JobKind::plane, JobKind::stabilize));
  std::set<std::string> names;
  for (const OptionGroup& group : schema(job)) {
    for (const Option& option : group.options) {
      CAPTURE(option.name);
      CHECK(names.insert(option.name).second);
      CHECK((option.apply && option.current && !option.help.empty()));
      const bool is_path = option.kind == Option::Kind::input || option.kind == Option::Kind::output;
      CHECK((option.paths && option.files) == is_path);
    }
  }
  if (job.only_picks()) job.output.exports.report = "pick.html";
  CHECK_NOTHROW(validate(job));
}

TEST_CASE("a value outside its range is refused by name") {
  const std::vector<std::pair<std::string, std::vector<std::string>>> refusals = {
      {"max-features", {"0", "50001"}},
      {"window", {"3", "14", "53"}},
      {"pyramid-scale", {"0.4", "0.95", "nan"}},
      {"epsilon", {"-1", "10.5", "inf", "nan"}},
      {"min-eigenvalue", {"-1", "100001", "inf", "nan"}},
      {"levels", {"-1"}},
      {"max-iterations", {"0"}},
      {"fps", {"0", "-1", "nan", "inf"}},
      {"first-frame", {"-1"}},
      {"zoom", {"perhaps"}},
      {"mask", {"", "-"}},
      {"overlay", {"a.avi"}},
      {"export", {"blender=scene.blend"}}};
  for (const auto& [name, values] : refusals) {
    for (const std::string& value : values) check_refused({{name, value}}, "--" + name);
  }
  const JobOptions widest = checked({{"epsilon", "10"}, {"min-eigenvalue", "1e5"}});
  CHECK(widest.tracker.epsilon == 10);
  CHECK(widest.tracker.min_eigenvalue == 1e5);
}

TEST_CASE("options that contradict each other are refused") {
  check_refused({{"fps", "240"}, {"timestamps", "times.txt"}}, "--fps or --timestamps");
  check_refused({{"first-frame", "2000"}, {"start", "1003"}}, "before the first frame");
  check_refused({{"start", "5"}, {"end", "4"}}, "--end is before --start");
  check_refused({{"points", "a.csv"}, {"add-points", "b.csv"}}, "give one of them");
  check_refused({{"no-solve", ""}, {"max-rmse", "1"}}, "--max-rmse needs the camera path");
}

TEST_CASE("a job takes only the options of its kind") {
  check_refused({{"size", "64x48"}}, "--size is not an option");
  CHECK(checked({{"size", "64x48"}}, JobKind::solve).size == std::array{64, 48});
  CHECK(checked({{"out", "path.tum"}}, JobKind::solve).output.trajectory == "path.tum");
}

TEST_CASE("a ruler, a zero and corners are checked") {
  const auto following = [](const std::string& name, const std::string& value) {
    return checked({{"points", "p.csv"}, {name, value}}, JobKind::follow).choice;
  };
  const Ruler ruler = following("ruler", "1, 2, -3, 4.5=1e2 cm").ruler.value_or(Ruler());
  CHECK(std::tuple(ruler.to[0], ruler.length, ruler.unit) == std::tuple(-3, 100, "cm"));
  for (const char* value :
       {"1,2,3,4", "1,2,3=1", "1,2,1,2=1", "1,2,3,4=0", "1,2,3,4=1,5", "1,2,3,nan=1", "1,2,3,4=m"})
    CHECK_THROWS_MATCHES(following("ruler", value), UsageError, test::has_message("--ruler"));
  CHECK_THROWS_MATCHES(following("zero", "1,"), UsageError, test::has_message("X,Y"));
  for (const char* value : {"0,0,9,9,9,0,0,9", "0,0,9,0,2,2,0,9", "0,0,5,0,9,0,0,9"})
    CHECK_THROWS_MATCHES(checked({{"corners", value}}, JobKind::plane), UsageError,
                         test::has_message("crossed"));
  for (const Setting& setting :
       {Setting{"insert", "a.png"}, {"export", "nuke=a.txt"}, {"export", "ply=a"}, {"out", "a.json"}}) {
    CHECK_THROWS_MATCHES(checked({{"corners", "0,0,9,0,9,9,0,9"}, setting}, JobKind::plane), UsageError,
                         test::has_message("--" + setting.name));
  }
}

TEST_CASE("the files and parameters of a job follow from its options") {
  const JobOptions job = checked({{"camera", "c.yaml"},
                                  {"points", "p.csv"},
                                  {"no-loops", ""},
                                  {"out", "t.csv"},
                                  {"export", "colmap=scene"},
                                  {"report", "r.html"}});
  CHECK(as_set(files_read(job)) == Paths{"c.yaml", "p.csv"});
  CHECK(as_set(files_written(job)) == Paths{"t.csv", "t.trajectory.csv", "scene/images", "r.html"});
  const io::Json parameters = parameters_json(job);
  CHECK(parameters.at("loops") == false);
  CHECK(parameters.at("points") == "p.csv");
  CHECK(parameters.at("focal_mm").is_null());
  CHECK(files_written(checked({})).empty());
}

TEST_CASE("a choice may have no default") {
  std::optional<tracking::MotionModel> model;
  const Option option = choice_option("model", "Help", model, tracking::motion_model_names);
  CHECK(option.current().is_null());
  option.apply("Affine");
  CHECK(option.current() == "affine");
}

}  // namespace
}  // namespace lktrack::options
