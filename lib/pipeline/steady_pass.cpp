#include "pipeline/steady_pass.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "pipeline/stage.hpp"
#include "pipeline/stopwatch.hpp"
#include "stabilize/warper.hpp"
#include "video/encode/sound_copy.hpp"

namespace lktrack::pipeline {
namespace {

/// On the tracker's device, or like the tracker on the next that works.
std::unique_ptr<stabilize::Warper> open_warper(const JobOptions& options, const JobHooks& hooks,
                                               const video::PlanarFormat& format,
                                               std::vector<std::string>& warnings) {
  const std::vector<tracking::OpenClDeviceInfo> devices =
      hooks.devices->rank(options.tracker_device, hooks.turn);
  for (std::size_t i = 0;; ++i) {
    try {
      return std::make_unique<stabilize::Warper>(hooks.devices->open(devices[i].index), format);
    } catch (const DeviceError& error) {
      if (i + 1 == devices.size()) throw;
      warnings.push_back(fmt::format("warping on {}, because {}", devices[i + 1].name, error.what()));
    }
  }
}

/// The encoder and the sound, on a thread of their own.
class SteadyWriter {
 public:
  SteadyWriter(const JobOptions& options, const io::OutputFile& file, const video::PlanarFormat& format,
               const video::PlanarFrame& first)
      : file_(file.path(), file.working_path(), format, {options.steady.codec, options.steady.crf}),
        first_time_(first.time),
        period_(1 / format.fps),
        stage_(2, [this](auto& inbox) { write(inbox); }) {
    if (file_.codec_name() == "mpeg4" || (file_.codec_name() == "h264" && format.bits > 8)) {
      warnings_.push_back(fmt::format(
          "{} is {} of {} bits, which few browsers play; VP9 needs an FFmpeg with libvpx and --codec auto",
          file.path().string(), file_.codec_name(), format.bits));
    }
    if (has_image_extension(options.input) || !is_regular_file(options.input)) return;
    if (!options.video.fps) {
      sound_.emplace(options.input, first.clock, file_, warnings_);
    } else if (video::has_sound(options.input)) {
      warnings_.emplace_back("--fps gives the frames other times, so the sound is left out");
    }
  }

  void push(video::PlanarFrame frame) { stage_.push(std::move(frame)); }

  /// If the video is the whole clip, it gets all of the sound, which may go on for longer.
  void finish(bool reaches_the_end, SteadyReport& steady, std::vector<std::string>& warnings) {
    stage_.finish();
    timed(seconds_, [&] {
      if (sound_) sound_->finish(reaches_the_end ? HUGE_VAL : last_time_ + period_);
      file_.finish();
    });
    steady.codec = file_.codec_name();
    steady.encode_seconds = seconds_;
    warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
  }

 private:
  void write(Stage<video::PlanarFrame>::Inbox& inbox) {
    while (const std::optional<video::PlanarFrame> frame = inbox.pop()) {
      const Stopwatch stopwatch(seconds_);
      last_time_ = frame->time - first_time_;
      if (sound_) sound_->write_until(last_time_);
      file_.add(*frame->planes, frame->time);
    }
  }

  std::vector<std::string> warnings_;
  video::Mp4File file_;
  std::optional<video::SoundCopy> sound_;
  double first_time_, period_, last_time_ = 0, seconds_ = 0;
  Stage<video::PlanarFrame> stage_;  // It uses the rest, so it is declared last and stops first.
};

}  // namespace

std::int64_t write_steady_video(const JobOptions& options, const JobHooks& hooks,
                                const std::vector<stabilize::Shot>& shots, const io::OutputFile& file,
                                SteadyReport& steady, std::vector<std::string>& warnings) {
  video::Options again = options.video;
  again.mask.clear();
  video::Source source(options.input, again);
  const auto read = [&] { return timed(steady.decode_seconds, [&] { return source.read_planes(); }); };
  std::unique_ptr<stabilize::Warper> warper;
  std::optional<SteadyWriter> writer;
  std::int64_t total = 0, done = 0;
  for (const stabilize::Shot& shot : shots) total += std::ssize(shot.frames);
  for (const stabilize::Shot& shot : shots) {
    for (const stabilize::FrameMotion& motion : shot.frames) {
      if (hooks.interrupted()) break;
      std::optional<video::PlanarFrame> frame = read();
      while (frame && frame->index < motion.frame) frame = read();
      if (!frame || frame->index != motion.frame) {
        throw InputError(
            fmt::format("frame {} of {} was read once and is missing now; the file may have changed",
                        motion.frame, options.input.string()));
      }
      if (!writer) {
        warper = open_warper(options, hooks, *frame->format, warnings);
        writer.emplace(options, file, warper->format(), *frame);
      }
      frame->planes = timed(steady.warp_seconds, [&] { return warper->warp(*frame->planes, shot, motion); });
      writer->push(std::move(*frame));
      hooks.progress({"stabilising", ++done, total});
    }
  }
  if (writer) writer->finish(done == total && !options.video.end, steady, warnings);
  for (const std::string& warning : source.warnings()) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
  return done;
}

}  // namespace lktrack::pipeline
