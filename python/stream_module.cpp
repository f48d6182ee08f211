// The job on frames that Python pushes.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include <opencv2/imgproc.hpp>

#include "api/controlled_job.hpp"
#include "pipeline/stream_job.hpp"
#include "rows.hpp"
#include "video/convert/contrast.hpp"
#include "watch.hpp"

namespace lktrack::python {
namespace {

/// Rows, columns and channels, of 8 or 16 bits.
using Pixels = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

/// A frame as the job takes it. An empty one stays empty.
class GrayPicture {
 public:
  explicit GrayPicture(const cv::Mat& frame) {
    if (frame.channels() == 1) {
      gray_ = frame;
    } else {
      cv::cvtColor(frame, gray_, frame.channels() == 3 ? cv::COLOR_BGR2GRAY : cv::COLOR_BGRA2GRAY);
    }
    // A dim frame is stretched from all its bits, and may wait for later frames, so it needs its own pixels.
    if (gray_.depth() == CV_16U) {
      deep_.values = gray_.clone();
      deep_.values.convertTo(gray_, CV_8U, deep_.levels_per_value());
    }
  }

  pipeline::PushedPicture pushed() const {
    return {gray_.data, gray_.step[0], deep_.values.empty() ? nullptr : &deep_};
  }

 private:
  cv::Mat gray_;
  video::Luma deep_{{}, 1.0 / 257};
};

/// Its caller, lktrack.Session, checks the frames and lets one thread in at a time.
class Stream {
 public:
  Stream(const Settings& settings, bool is_live, bool keeps_tracks) : job_(control(keeps_tracks)) {
    if (is_live) job_.hooks.posed = [this](const ProvisionalPose& pose) { pose_ = pose; };
    const Options given = options_of(settings);
    without_gil([&] { job_.prepare(options::JobKind::stream, {}, given); });
  }

  void open(int width, int height) {
    without_gil(
        [&] { frames_ = std::make_unique<pipeline::StreamJob>(job_.options, job_.hooks, width, height); });
    size_ = {width, height};
  }

  /// Returns the frame's pose as an array of one row, or None unless the job is live.
  nb::object push(const Pixels& pixels, double time, nb::handle progress,
                  const std::optional<Pixels>& right) {
    const cv::Mat frame = view_of(pixels), right_frame = right ? view_of(*right) : cv::Mat();
    pose_.reset();
    without_gil([&] { frames_->push(GrayPicture(frame).pushed(), time, GrayPicture(right_frame).pushed()); });
    watch_.report(progress);
    return pose_ ? live_row(*pose_).release() : nb::none();
  }

  void cancel() { watch_.cancel(); }

  nb::object finish(nb::handle progress) {
    if (!frames_) throw Error(Status::usage, "the job has no frames");
    const auto work = [&] {
      std::vector<pipeline::SharedTracks> last;
      return std::exchange(frames_, nullptr)->finish(last);
    };
    std::optional<Result> result;
    watch_.run([&] { result = job_.run(work); }, progress);
    return result ? nb::cast(*result) : nb::none();
  }

 private:
  Control control(bool keeps_tracks) {
    Control made = watch_.control();
    made.keep_tracks = keeps_tracks;
    return made;
  }

  static void without_gil(const std::function<void()>& step) {
    const nb::gil_scoped_release release;
    try {
      step();
    } catch (...) {
      throw api::current_error();
    }
  }

  cv::Mat view_of(const Pixels& pixels) const {
    const bool is_deep = pixels.dtype() == nb::dtype<std::uint16_t>();
    cv::Mat frame(static_cast<int>(pixels.shape(0)), static_cast<int>(pixels.shape(1)),
                  CV_MAKETYPE(is_deep ? CV_16U : CV_8U, static_cast<int>(pixels.shape(2))),
                  const_cast<void*>(pixels.data()));
    if (!frames_ || frame.size() != size_) throw Error(Status::usage, "the job takes no such frame");
    return frame;
  }

  Watch watch_;
  api::ControlledJob job_;
  std::optional<ProvisionalPose> pose_;
  cv::Size size_;
  std::unique_ptr<pipeline::StreamJob> frames_;
};

}  // namespace

void bind_stream(nb::module_& module) {
  nb::class_<Stream>(module, "Stream")
      .def(nb::init<const Settings&, bool, bool>())
      .def("open", &Stream::open)
      .def("push", &Stream::push, nb::arg("pixels"), nb::arg("time"), nb::arg("progress").none(),
           nb::arg("right").none())
      .def("cancel", &Stream::cancel)
      .def("finish", &Stream::finish, nb::arg("progress").none());
}

}  // namespace lktrack::python
