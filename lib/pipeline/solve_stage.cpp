#include "pipeline/solve_stage.hpp"

#include "pipeline/stopwatch.hpp"

namespace lktrack::pipeline {

SolveStage::SolveStage(const JobOptions& options, std::size_t capacity)
    : stage_(capacity, [state = state_, kind = options.solver, gpu = options.gpu](auto& inbox) {
        const auto solver = timed(state->seconds.open_solver, [&] { return solver::make_solver(kind, gpu); });
        state->solver = solver::solver_name(*solver);
        std::optional<SharedTracks> frame = inbox.pop();
        if (!frame) return;
        slam::Odometry odometry(state->setup, solver);
        for (; frame; frame = inbox.pop()) timed(state->seconds.solve, [&] { odometry.add(**frame); });
        state->solution = timed(state->seconds.solve, [&] { return odometry.finish(); });
      }) {}

void SolveStage::finish(JobReport& report, const std::function<bool()>& give_up) {
  if (!stage_.finish(give_up)) return stage_.abandon();
  report.solution = std::move(state_->solution);
  report.solver = state_->solver;
  report.seconds.open_solver = state_->seconds.open_solver;
  report.seconds.solve = state_->seconds.solve;
}

}  // namespace lktrack::pipeline
