// The jobs that read a file, and the schema of their options.

#include <algorithm>

#include "api/controlled_job.hpp"
#include "options/schema.hpp"
#include "pipeline/job.hpp"
#include "rows.hpp"
#include "watch.hpp"

namespace lktrack::python {
namespace {

using options::JobKind;

JobKind job_kind(std::string_view name) {
  using enum JobKind;
  constexpr std::array<std::pair<std::string_view, JobKind>, 6> kinds = {{{"track", track},
                                                                          {"stream", stream},
                                                                          {"solve", solve},
                                                                          {"follow", follow},
                                                                          {"plane", plane},
                                                                          {"stabilize", stabilize}}};
  for (const auto& [known, kind] : kinds) {
    if (known == name) return kind;
  }
  throw Error(Status::usage, "there is no job '" + std::string(name) +
                                 "'; choose from track, stream, solve, follow, plane and stabilize");
}

std::string_view kind_name(options::Option::Kind kind) {
  using enum options::Option::Kind;
  switch (kind) {
    case flag:
      return "flag";
    case number:
      return "number";
    case input:
      return "input";
    case output:
      return "output";
    default:
      return "text";
  }
}

nb::list describe_options(std::string_view job_name) {
  options::JobOptions job(job_kind(job_name));
  nb::list list;
  for (const options::OptionGroup& group : options::schema(job)) {
    for (const options::Option& option : group.options) {
      list.append(nb::make_tuple(option.name.c_str(), option.value.c_str(), option.help.c_str(),
                                 kind_name(option.kind), option.is_repeatable, group.title.c_str(),
                                 group.role == options::OptionGroup::Role::outputs));
    }
  }
  return list;
}

/// Returns the result, and for `follow` and `plane` their rows and the points' names.
nb::tuple run_job(std::string_view job_name, const nb::bytes& input, const Settings& settings,
                  nb::handle progress) {
  const JobKind kind = job_kind(job_name);
  const std::filesystem::path path = text_of(input);
  const Options given = options_of(settings);
  Watch watch;
  Control control = watch.control();
  control.keep_tracks = kind == JobKind::track || kind == JobKind::solve;
  api::ControlledJob job(control);

  std::optional<Table> rows;
  std::vector<Query> queries;
  job.hooks.followed = [&](const exports::Choice& choice, const io::FollowedSpool& frames) {
    rows = choice.is_plane ? plane_rows(frames)
                           : followed_rows(choice, frames, job.options.choice.is_measured());
    queries = choice.queries;
  };
  const auto work = [&] {
    job.prepare(kind, path, given);
    if (options::follows_choice(kind)) return pipeline::run_choice_job(job.options, job.hooks);
    if (kind == JobKind::stabilize) return pipeline::run_stabilize_job(job.options, job.hooks);
    if (kind == JobKind::solve) return pipeline::run_solve_job(job.options, job.hooks);
    return pipeline::run_clip_job(job.options, job.hooks);
  };
  std::optional<Result> result;
  watch.run([&] { result = job.run(work); }, progress);

  nb::list names;
  for (const Query& query : queries) names.append(bytes_of(query.name));
  return nb::make_tuple(result ? nb::cast(*result) : nb::none(),
                        rows ? std::move(*rows).release() : nb::none(), names);
}

}  // namespace

void bind_jobs(nb::module_& module) {
  module.def("describe_options", describe_options);
  module.def("run_job", run_job, nb::arg("job"), nb::arg("input"), nb::arg("settings"),
             nb::arg("progress").none());
}

}  // namespace lktrack::python
