#include "slam/verification/candidate.hpp"

#include <algorithm>

#include "slam/incremental_mapper.hpp"

namespace lktrack::slam {

Candidate::Candidate(const Context& context, DescriptorIndex& descriptors, Hypothesis hypothesis,
                     Reconstruction reconstruction)
    : context_(&context),
      descriptors_(&descriptors),
      hypothesis_(std::move(hypothesis)),
      reconstruction_(std::move(reconstruction)) {}

Candidate Candidate::solve_again(Hypothesis other, std::string_view purpose) const {
  const Context& shared = *context_;
  ++shared.stats.verification.passes_repeated;
  shared.log_at(reconstruction_.first_frame, "the shot is solved again, {}", purpose);
  const Context pass{
      other.setup,        other.options, shared.frames,   shared.solver,
      shared.host_solver, shared.stats,  shared.listener, other.excluded.empty() ? nullptr : &other.excluded};
  IncrementalMapper mapper(pass, *descriptors_, reconstruction_.first_frame);
  mapper.advance(reconstruction_.end_frame);
  Reconstruction result = mapper.finish();
  return {shared, *descriptors_, std::move(other), std::move(result)};
}

void Candidate::replace_by(Candidate better) {
  ++context_->stats.verification.passes_replaced;
  context_->log_at(reconstruction_.first_frame, "the new pass is kept");
  better.reconstruction_.findings = reconstruction_.findings;
  *this = std::move(better);
}

const TrackFits& Candidate::fits() const {
  if (!fits_) fits_ = fit_tracks(*context_, reconstruction_);
  return *fits_;
}

const FinishedMap* Candidate::main_map() const {
  const auto& maps = reconstruction_.maps;
  return maps.empty()
             ? nullptr
             : &*std::ranges::max_element(maps, {}, [](const FinishedMap& map) { return map.poses.size(); });
}

double Candidate::main_share() const {
  const FinishedMap* map = main_map();
  return map == nullptr ? 0
                        : static_cast<double>(map->poses.size()) /
                              (reconstruction_.end_frame - reconstruction_.first_frame);
}

double Candidate::outlier_share() const {
  if (main_map() == nullptr) return 0;
  double all = 1, outliers = 0;
  for (const Landmark& point : main_map()->map.landmarks) {
    const double count = point.is_reobservation() ? 0 : static_cast<double>(point.observations.size()) - 1;
    all += count;
    outliers += point.is_outlier ? count : 0;
  }
  return outliers / all;
}

double cost_ratio(const Candidate& a, const Candidate& b, const std::function<bool(int track)>& counts) {
  if (a.main_map() == nullptr) return HUGE_VAL;
  if (b.main_map() == nullptr) return 0;
  const double scale = std::min(a.main_map()->map.loss_scale(), b.main_map()->map.loss_scale());
  const auto cost = [&](const Candidate& candidate) {
    constexpr double worst = 10;
    double total = 0;
    for (const auto& [track, fit] : candidate.fits()) {
      if (!counts(track)) continue;
      total +=
          fit.observations * std::log1p(std::pow(fit.map < 0 ? worst : std::min(fit.rmse / scale, worst), 2));
    }
    return total;
  };
  return cost(a) / std::max(cost(b), 1e-9);
}

}  // namespace lktrack::slam
