#include <fmt/format.h>

#include <algorithm>

#include "export/caption.hpp"
#include "export/chosen/exporter.hpp"
#include "export/chosen/insert.hpp"
#include "export/chosen/marks.hpp"
#include "export/mp4_writer.hpp"

namespace lktrack::exports {
namespace {

class ChoiceOverlay final : public ChoiceExporter {
 public:
  ChoiceOverlay(const std::filesystem::path& path, const std::filesystem::path& insert) : file_(path) {
    if (!insert.empty()) insert_.emplace(insert);
  }

  void add(const Choice& choice, const ChosenFrame& frame) override {
    if (frame.picture == nullptr) return;
    if (!writer_) {
      writer_ = std::make_unique<Mp4Writer>(file_, choice.clip);
      start_ = frame.followed.time;
    }
    cv::Mat(frame.picture->bgr).reshape(3, frame.picture->height).copyTo(canvas_);
    draw(choice, frame.followed, frame.mask);
    writer_->add(canvas_, frame.followed.time);
  }

  std::filesystem::path finish(const Choice&) override {
    writer_->finish();
    file_.commit();
    return file_.path();
  }

  std::string damage() const override { return insert_ ? insert_->damage() : ""; }

 private:
  void draw(const Choice& choice, const FollowedFrame& frame, const GrayImage& mask) {
    const auto visible = std::ranges::count(frame.points, true, &FollowedPoint::visible);
    if (insert_) {
      // This one is a shot to look at, so it has no caption.
      if (visible > 0) insert_->draw(canvas_, choice.clockwise(frame.quad()), mask, frame.time - start_);
    } else if (!choice.is_plane) {
      marks_.draw(canvas_, choice.queries, frame);
      draw_caption(canvas_,
                   fmt::format("frame {}   {} of {} visible", frame.index, visible, frame.points.size()));
    } else if (visible > 0) {
      draw_plane_marks(canvas_, frame.quad());
      draw_caption(canvas_,
                   fmt::format("frame {}   confidence {:.2f}", frame.index, frame.points[0].confidence));
    } else {
      draw_caption(canvas_, fmt::format("frame {}   LOST", frame.index));
    }
  }

  io::OutputFile file_;
  std::optional<Insert> insert_;
  std::unique_ptr<Mp4Writer> writer_;
  double start_ = 0;
  PointMarks marks_;
  cv::Mat canvas_;
};

}  // namespace

std::unique_ptr<ChoiceExporter> make_choice_overlay(const std::filesystem::path& file,
                                                    const std::filesystem::path& insert) {
  return std::make_unique<ChoiceOverlay>(file, insert);
}

}  // namespace lktrack::exports
