#include <atomic>
#include <thread>

#include "batch_clip.hpp"
#include "batch_outputs.hpp"
#include "batch_places.hpp"
#include "console.hpp"
#include "core/cpu_count.hpp"
#include "core/errors.hpp"
#include "io/output_file.hpp"
#include "options/kinds.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "pipeline/device_pool.hpp"
#include "signals.hpp"

namespace lktrack::app {
namespace {

enum class BatchCommand : std::uint8_t { track, follow, plane, stabilize };

/// Both in the order of BatchCommand.
constexpr std::array<std::string_view, 4> batch_command_names = {"track", "follow", "plane", "stabilize"};
constexpr std::array batch_job_kinds = {options::JobKind::track, options::JobKind::follow,
                                        options::JobKind::plane, options::JobKind::stabilize};

struct BatchOptions {
  options::JobKind kind() const { return batch_job_kinds.at(static_cast<std::size_t>(command)); }

  BatchCommand command = BatchCommand::track;
  std::filesystem::path out_dir;
  std::optional<int> jobs;
  bool skip_existing = false;
  int shard = 0;  ///< From 0.
  int shards = 1;
};

io::Json clip_line(const BatchClip& clip, const pipeline::JobReport& report) {
  const bool interrupted = report.outcome() == pipeline::Outcome::interrupted;
  const bool has_solved_share =
      report.solution || (report.kind == options::JobKind::plane && !report.only_picks && report.frames > 0);
  io::Json line = {
      {"input", clip.input.string()},
      {"name", clip.name},
      {"status", report.failures.empty() ? "done"
                 : interrupted           ? "interrupted"
                                         : "failed"},
      {"exit_code", interrupted ? 128 + caught_signal() : static_cast<int>(report.outcome())},
      {"error", report.failures.empty() ? io::Json() : io::Json(report.failures[0].message)},
      {"frames", report.frames},
      {"tracks", report.tracks},
      {"solved", has_solved_share ? io::Json(report.solved_share()) : io::Json()},
      {"segments", report.solution ? io::Json(report.solution->segments.size()) : io::Json()},
      {"rmse", report.solution && report.solved_frames > 0 ? io::Json(report.rmse) : io::Json()},
      {"seconds", report.seconds.total},
      {"outputs", std::vector<std::string>(report.written.begin(), report.written.end())},
      {"warnings", report.warnings},
      {"verdict", report.solution ? io::Json(name_of(verdict_names, report.verdict())) : io::Json()}};
  if (report.kind == options::JobKind::follow) line["visible"] = report.visible_share();
  if (report.steady) line["crop"] = report.steady->crop;
  return line;
}

std::vector<BatchClip> shard_of(const std::vector<BatchClip>& all, const BatchOptions& options) {
  std::vector<BatchClip> clips;
  for (std::size_t i = options.shard; i < all.size(); i += options.shards) clips.push_back(all[i]);
  return clips;
}

class Batch {
 public:
  Batch(const BatchOptions& options, const std::vector<BatchClip>& all)
      : options_(options),
        clips_(shard_of(all, options)),
        // A clip keeps about two cores busy, between its decoder and its other stages.
        workers_(
            std::min<int>(options.jobs.value_or(std::clamp(usable_cores() / 2, 2, 16)), std::ssize(clips_))),
        places_(workers_) {}

  pipeline::Outcome run() {
    std::vector<std::jthread> threads(workers_);
    for (std::jthread& thread : threads) thread = std::jthread([this] { work(); });
    threads.clear();
    log_info(fmt::format("of {} clips, {} done, {} skipped, {} failed", clips_.size(),
                         finished_ - skipped_ - failed_, skipped_.load(), failed_.load()));
    if (is_interrupted()) return pipeline::Outcome::interrupted;
    if (output_closed_) return pipeline::Outcome::output;
    return failed_ > 0 ? pipeline::Outcome::batch : pipeline::Outcome::done;
  }

 private:
  void work() {
    for (std::size_t i = next_++; i < clips_.size() && !is_interrupted() && !output_closed_; i = next_++) {
      const io::Json line = process(i);
      failed_ += line.at("exit_code") != 0;
      ++finished_;
      try {
        print_data(io::dump_json(line) + "\n");
      } catch (const OutputError& error) {
        if (!output_closed_.exchange(true)) log_error(error.what());
      }
    }
  }

  io::Json process(std::size_t index) {
    const BatchClip& clip = clips_[index];
    pipeline::JobReport report;
    try {
      if (clip.flaw) throw InputError(clip.flaw->message);
      const options::JobOptions job = with_its_share(make_batch_job(clip, options_.out_dir, options_.kind()));
      const Receipt receipt(clip, job, options_.out_dir);
      if (std::optional<io::Json> line = options_.skip_existing ? receipt.recall() : std::nullopt) {
        ++skipped_;
        line->update({{"status", "skipped"}, {"exit_code", 0}});
        return *line;
      }
      receipt.revoke();
      note_outputs(clip.name, job, options_.out_dir);
      report = run_with_room(job, index);
      if (report.failures.empty()) receipt.issue(clip_line(clip, report), report.written);
    } catch (...) {
      report.failures.push_back(pipeline::current_failure());
    }
    log_report(report, clip.name + ": ");
    return clip_line(clip, report);
  }

  /// A clip that runs out of memory starts again, with fewer clips beside it.
  pipeline::JobReport run_with_room(const options::JobOptions& job, std::size_t index) {
    while (true) {
      const BatchPlaces::Place place(places_);
      const auto run_job = options::follows_choice(job.kind)         ? pipeline::run_choice_job
                           : job.kind == options::JobKind::stabilize ? pipeline::run_stabilize_job
                                                                     : pipeline::run_clip_job;
      pipeline::JobReport report = run_job(job, hooks_for(index, place));
      if (place.is_alone() || report.failures.empty() || !report.failures[0].is_lack_of_memory) return report;
      std::error_code ignored;
      for (const std::filesystem::path& partial : report.written) remove(partial, ignored);
      if (const int fewer = place.make_room(); fewer > 0)
        log_warning(fmt::format("memory ran out, so the clips now run {} at a time", fewer));
    }
  }

  options::JobOptions with_its_share(options::JobOptions job) const {
    if (job.video.threads == 0 && workers_ > 1) job.video.threads = std::max(usable_cores() / workers_, 1);
    job.video.memory = std::max<std::size_t>(job.video.memory / workers_, 64 << 20);
    job.video.pixels_before_gpu /= 10;  // The GPU is open already, and the cores are shared.
    return job;
  }

  /// GPUs go by a clip's place in the list, not by which is free, so that a second run gives the same bytes.
  pipeline::JobHooks hooks_for(std::size_t index, const BatchPlaces::Place& place) {
    return {.interrupted = is_interrupted,
            .progress =
                [this](const pipeline::Progress&) {
                  show_progress({"clips", finished_, std::ssize(clips_)});
                },
            .devices = devices_,
            .turn = index,
            .waits_for_memory = !place.is_alone(),
            .log = story_logger(clips_[index].name + ": "),
            .process_ends = true};
  }

  const BatchOptions& options_;
  std::vector<BatchClip> clips_;
  int workers_;
  BatchPlaces places_;
  std::shared_ptr<pipeline::DevicePool> devices_ = std::make_shared<pipeline::DevicePool>();
  std::atomic<std::size_t> next_ = 0;
  std::atomic<int> finished_ = 0, skipped_ = 0, failed_ = 0;
  std::atomic<bool> output_closed_ = false;
};

/// What would fail every clip alike is refused once, with its own exit code.
void check_common_options(const BatchOptions& options, const std::vector<Setting>& settings) {
  if (options.out_dir.empty()) throw UsageError("--out-dir is required; see lktrack batch --help");
  const options::JobOptions job =
      make_batch_job({"", "clip", settings, std::nullopt}, options.out_dir, options.kind());
  options::validate_common(job);
  if (job.tracker_device != "auto")
    tracking::choose_opencl_device(tracking::list_opencl_devices(), job.tracker_device);
  if (job.solver == solver::SolverKind::cuda && job.output.solve) solver::make_solver(job.solver);
}

/// The options of every command that a batch can run, each name once. They are only parsed here: which
/// command takes them is not known yet.
std::vector<OptionGroup> clip_options() {
  std::vector<OptionGroup> all;
  for (std::size_t i = 0; i < batch_job_kinds.size(); ++i) {
    options::JobOptions job(batch_job_kinds[i]);
    for (OptionGroup& group : options::schema(job)) {
      const std::string title = i == 0                              ? group.title
                                : options::follows_choice(job.kind) ? "For --command follow or plane"
                                                                    : "For --command stabilize";
      for (const Option& option : group.options) {
        if (find_option(all, option.name) != nullptr) continue;
        if (all.empty() || all.back().title != title) all.push_back({title, {}});
        Option& copy = all.back().options.emplace_back(option);
        copy.apply = [](const std::string&) {};
        copy.current = {};
        copy.paths = {};
        copy.files = {};
      }
    }
  }
  return all;
}

pipeline::Outcome run_batch(const BatchOptions& options, const Arguments& arguments) {
  const std::vector<OptionGroup> groups = clip_options();
  std::vector<Setting> settings = arguments.settings;
  std::erase_if(settings,
                [&](const Setting& setting) { return find_option(groups, setting.name) == nullptr; });
  check_common_options(options, settings);
  const std::vector<BatchClip> clips =
      list_clips(arguments.inputs, settings, options.out_dir, options.kind());
  io::make_folder(options.out_dir);
  { const io::OutputFile trial(options.out_dir / "trial"); }
  catch_interruptions();
  return Batch(options, clips).run();
}

}  // namespace

Command batch_command() {
  const auto options = std::make_shared<BatchOptions>();
  const auto set_shard = [options](const std::string& text) {
    const auto [index, count] = options::split_at(text, '/', "I/N, such as 1/4");
    options->shards = options::number_between(count, 1, 1'000'000);
    options->shard =
        (options::number_between(index, 0, options->shards) + options->shards - 1) % options->shards;
  };
  Option out_dir = options::output_option("out-dir", "Where the results go; required", options->out_dir);
  out_dir.value = "DIR";
  std::vector<OptionGroup> groups = clip_options();
  groups.insert(
      groups.begin(),
      {"Batch",
       {out_dir,
        options::choice_option("command", "What to do with each clip", options->command, batch_command_names),
        options::number_option("jobs", "N", "Clips at a time [one for every two cores]", options->jobs, 1,
                               256)
            .with_letter('j'),
        options::flag_option("skip-existing", "Skip finished clips whose inputs and options are unchanged",
                             options->skip_existing),
        {"shard",
         "I/N",
         "Take every Nth clip, from the Ith; 0/N is N/N",
         Option::Kind::text,
         set_shard,
         {}}}});
  return {
      "batch",
      "Process many clips in one process, and print one JSON line for each.",
      {"INPUT..."},
      groups,
      R"(INPUT is a video, a folder (of videos, or of images: one clip), or a CSV manifest with the column input,
and optionally name, options, and a column for any option. Each clip gives DIR/NAME.tracks.csv, its trajectory
and NAME.summary.json. Other outputs are named alike: --report report.html gives DIR/NAME.report.html.
With --command follow, plane or stabilize, the options are that command's, and a clip gives NAME.followed.csv,
NAME.plane.csv or NAME.steady.mp4.

Examples:
  lktrack batch videos/ --out-dir results --skip-existing
  lktrack batch clips.csv --out-dir results --no-tracks --trajectory path.tum --shard 2/8
  lktrack batch screens.csv --command plane --out-dir results --export nuke=pin.nk)",
      [options](const Arguments& arguments) { return run_batch(*options, arguments); }};
}

}  // namespace lktrack::app
