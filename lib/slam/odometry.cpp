#include "slam/odometry.hpp"

#include "slam/finalize/solution_builder.hpp"
#include "slam/incremental_mapper.hpp"
#include "slam/inertial/gps_priors.hpp"
#include "slam/mapping/keyframe_insertion.hpp"
#include "slam/verification/revision.hpp"

namespace lktrack::slam {

class Odometry::Impl {
 public:
  Impl(const CameraSetup& setup, std::shared_ptr<solver::Solver> solver, Log log, const Options& options)
      : setup_(setup), options_(options), log_(std::move(log)), frames_(setup), solver_(std::move(solver)) {}

  void add(const FrameTracks& frame) {
    frames_.add(frame);
    if (setup_.close_loops) keep_descriptors(frame);
    mapper_.advance(frames_.size());
  }

  Solution finish(const Telemetry* telemetry) {
    frames_.close();
    mapper_.advance(frames_.size());
    std::vector<Reconstruction> shots = revise(context_, descriptors_, mapper_.finish());
    if (telemetry != nullptr && telemetry->gps) remove_drift(context_, shots, *telemetry->gps);
    Solution solution = build_solution(context_, shots, telemetry);
    for (const std::string& line : describe(stats_)) context_.log("{}", line);
    return solution;
  }

  const Stats& stats() const { return stats_; }
  const Map* tracked_map() const { return mapper_.tracked_map(); }
  const FrameStore& frames() const { return frames_; }

 private:
  /// Apart from those of tracks that the map has no room for.
  void keep_descriptors(const FrameTracks& frame) {
    const Map* map = mapper_.tracked_map();
    for (const TrackDescriptor& descriptor : frame.descriptors) {
      const int track = frames_.track_of(descriptor.track_id);
      if (track >= 0 && (map == nullptr || has_room_for(context_, *map, track, frame.observations.size()))) {
        descriptors_.add(track, frames_.size(), descriptor.bits);
      }
    }
  }

  CameraSetup setup_;
  Options options_;
  Stats stats_;
  Log log_;
  FrameStore frames_;
  DescriptorIndex descriptors_;
  std::shared_ptr<solver::Solver> solver_;
  std::shared_ptr<solver::Solver> host_solver_ = solver::make_solver(solver::SolverKind::cpu);
  Context context_{setup_, options_, frames_, *solver_, *host_solver_, stats_, log_};
  CameraSetup first_setup_ = first_pass_setup(setup_);
  IncrementalMapper mapper_{context_.with(first_setup_), descriptors_, 0};
};

Odometry::Odometry(const CameraSetup& setup, std::shared_ptr<solver::Solver> solver, Log log,
                   const Options& options)
    : impl_(std::make_unique<Impl>(setup, std::move(solver), std::move(log), options)) {}

Odometry::~Odometry() = default;

void Odometry::add(const FrameTracks& frame) {
  impl_->add(frame);
}

Solution Odometry::finish(const Telemetry* telemetry) {
  return impl_->finish(telemetry);
}

const Stats& Odometry::stats() const {
  return impl_->stats();
}

const Map* Odometry::tracked_map() const {
  return impl_->tracked_map();
}

const FrameStore& Odometry::frames() const {
  return impl_->frames();
}

}  // namespace lktrack::slam
