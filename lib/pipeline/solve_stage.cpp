#include "pipeline/solve_stage.hpp"

#include "pipeline/stopwatch.hpp"
#include "pipeline/telemetry/load.hpp"

namespace lktrack::pipeline {

SolveStage::State::State(const JobOptions& options)
    : repair(options.repair), telemetry(load_telemetry(options, warnings)) {}

SolveStage::SolveStage(const JobOptions& options, const JobHooks& hooks, std::size_t capacity,
                       const GpuChoice& gpu)
    : process_ends_(hooks.process_ends),
      measures_tracks_(!options.output.residuals.empty() || options.output.exports.needs_residuals() ||
                       options.output.world.names_tracks()),
      has_chosen_tracks_((options.kind == options::JobKind::solve && options.tracked_clip.empty()) ||
                         !options.points.empty() ||
                         options.tracker.max_features < static_cast<int>(slam::FinalizeOptions().few_tracks)),
      state_(std::make_shared<State>(options)),
      stage_(capacity, [state = state_, kind = options.solver, gpu, waits = hooks.waits_for_memory,
                        log = hooks.log](auto& inbox) {
        const auto warn = [state](const std::string& line) { state->warnings.push_back(line); };
        const auto solver = timed(state->seconds.open_solver, [&] {
          return solver::make_solver(kind, {gpu, warn, waits});
        });
        state->solver = solver::solver_name(*solver);
        std::optional<SharedTracks> frame = inbox.pop();
        if (!frame) return;
        RepairedOdometry odometry(state->repair, state->setup, solver, log);
        for (; frame; frame = inbox.pop()) timed(state->seconds.solve, [&] { odometry.add(**frame); });
        state->solution =
            timed(state->seconds.solve, [&] { return odometry.finish(state->telemetry.get()); });
        state->solver = solver::solver_name(*solver);  // It may have moved to the CPU.
      }) {}

void SolveStage::set_up(const CameraSetup& setup, std::vector<std::int64_t> trusted) {
  state_->repair.trusted = std::move(trusted);
  state_->setup = setup;
  state_->setup.measures_tracks = measures_tracks_;
  state_->setup.has_chosen_tracks = has_chosen_tracks_;
}

void SolveStage::finish(JobReport& report, const std::function<bool()>& is_needless) {
  if (!stage_.finish(is_needless)) return give_up();
  report.solution = std::move(state_->solution);
  report.solver = state_->solver;
  report.warnings.insert(report.warnings.end(), state_->warnings.begin(), state_->warnings.end());
  report.seconds.open_solver = state_->seconds.open_solver;
  report.seconds.solve = state_->seconds.solve;
}

}  // namespace lktrack::pipeline
