#include <utility>

#include "lktrack/job.hpp"

namespace lktrack {
namespace {

FrameStream open_stream(const SessionOptions& session, std::function<void(const LivePose&)> on_pose) {
  Options options = {{"max-features", session.max_features},
                     {"no-solve", !session.solve},
                     {"no-loops", !session.close_loops},
                     {"tracker", session.tracker},
                     {"solver", session.solver}};
  // Only the solver needs the calibration, so without it the file need not exist.
  if (session.solve && !session.camera_file.empty()) options.set("camera", session.camera_file);
  if (session.focal != 0) options.set("focal", session.focal);
  Control control;
  control.keep_tracks = false;
  control.pose = std::move(on_pose);
  return {session.width, session.height, options, control};
}

}  // namespace

class Session::Impl {
 public:
  FrameStream stream;
};

Session::Session(const SessionOptions& options) : Session(options, nullptr) {}
Session::Session(const SessionOptions& options, std::function<void(const LivePose&)> on_pose)
    : impl_(std::make_unique<Impl>(Impl{open_stream(options, std::move(on_pose))})) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

std::vector<TrackedFrame> Session::push(const std::uint8_t* gray, std::size_t stride, double time) {
  if (!impl_) throw Error(Status::usage, "the session has finished");
  return impl_->stream.push(gray, stride, time);
}

SessionResult Session::finish() {
  if (!impl_) throw Error(Status::usage, "the session has finished");
  SessionResult answer;
  const Result result = std::exchange(impl_, nullptr)->stream.finish(&answer.last_frames);
  result.check();
  const std::vector<TrajectoryRow> poses = result.trajectory();
  const std::vector<PointRow> points = result.points();
  answer.poses.assign(poses.begin(), poses.end());
  answer.points.assign(points.begin(), points.end());
  answer.warnings = result.warnings();
  return answer;
}

}  // namespace lktrack
