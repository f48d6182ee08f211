#include "pipeline/solve_stage.hpp"

#include "pipeline/stopwatch.hpp"

namespace lktrack::pipeline {

SolveStage::SolveStage(const JobOptions& options, const JobHooks& hooks, std::size_t capacity)
    : process_ends_(hooks.process_ends),
      stage_(capacity, [state = state_, kind = options.solver, gpu = options.gpu,
                        log = hooks.log](auto& inbox) {
        const auto solver = timed(state->seconds.open_solver, [&] { return solver::make_solver(kind, gpu); });
        state->solver = solver::solver_name(*solver);
        std::optional<SharedTracks> frame = inbox.pop();
        if (!frame) return;
        slam::Odometry odometry(state->setup, solver, log);
        for (; frame; frame = inbox.pop()) timed(state->seconds.solve, [&] { odometry.add(**frame); });
        state->solution = timed(state->seconds.solve, [&] { return odometry.finish(); });
      }) {}

void SolveStage::finish(JobReport& report, const std::function<bool()>& is_needless) {
  if (!stage_.finish(is_needless)) return give_up();
  report.solution = std::move(state_->solution);
  report.solver = state_->solver;
  report.seconds.open_solver = state_->seconds.open_solver;
  report.seconds.solve = state_->seconds.solve;
}

}  // namespace lktrack::pipeline
