// A plane as keyframes that pin a picture of the clip's size to it. Lost frames get no key.

#include <fmt/format.h>

#include "export/chosen/exporter.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

struct PinKey {
  std::int64_t frame = 0;
  Quad corners;  ///< Clockwise from the top left, and measured from the picture's top left edge.
};

/// Nuke measures from the bottom left edge, and numbers the corners anticlockwise from there.
std::string format_nuke_pin(const Choice& choice, const std::vector<PinKey>& keys) {
  const int width = choice.clip.width, height = choice.clip.height;
  std::string text = "CornerPin2D {\n";
  for (int number = 1; number <= 4; ++number) {
    std::string x, y;
    for (const PinKey& key : keys) {
      x += fmt::format(" x{} {:.3f}", key.frame, key.corners[4 - number][0]);
      y += fmt::format(" x{} {:.3f}", key.frame, height - key.corners[4 - number][1]);
    }
    text += fmt::format(" to{} {{{{curve L{}}} {{curve L{}}}}}\n", number, x, y);
  }
  return text + fmt::format(
                    " from1 {{0 0}}\n from2 {{{0} 0}}\n from3 {{{0} {1}}}\n from4 {{0 {1}}}\n"
                    " name lktrack_plane\n}}\n",
                    width, height);
}

/// The text that After Effects puts on the clipboard for keyframes. Its frames count from 0. The effect and
/// its corners go by their match names, which are the same in every language.
std::string format_after_effects_pin(const Choice& choice, const std::vector<PinKey>& keys) {
  const video::ClipInfo& clip = choice.clip;
  std::string text = fmt::format(
      "Adobe After Effects 6.0 Keyframe Data\r\n\r\n"
      "\tUnits Per Second\t{0:.6g}\r\n\tSource Width\t{1}\r\n\tSource Height\t{2}\r\n"
      "\tSource Pixel Aspect Ratio\t{3:.6g}\r\n\tComp Pixel Aspect Ratio\t{3:.6g}\r\n",
      clip.fps, clip.width, clip.height, clip.pixel_aspect);
  int number = 0;
  for (const int corner : {0, 1, 3, 2}) {  // Upper left, upper right, lower left, lower right.
    text += fmt::format("\r\nEffects\tADBE Corner Pin #1\tADBE Corner Pin-{:04}\r\n", ++number);
    text += "\tFrame\tX pixels\tY pixels\t\r\n";
    for (const PinKey& key : keys) {
      text += fmt::format("\t{}\t{:.3f}\t{:.3f}\t\r\n", key.frame - choice.first_number,
                          key.corners[corner][0], key.corners[corner][1]);
    }
  }
  return text + "\r\nEnd of Keyframe Data\r\n";
}

class PinExporter final : public ChoiceExporter {
 public:
  explicit PinExporter(const PinFile& file) : kind_(file.kind), file_(file.path) {}

  bool looks_at_pictures() const override { return false; }

  void add(const Choice& choice, const ChosenFrame& frame) override {
    if (!frame.followed.points[0].visible) return;
    keys_.push_back({frame.followed.index, choice.clockwise(frame.followed.quad())});
    for (Vec2d& corner : keys_.back().corners) corner += Vec2d{0.5, 0.5};
  }

  std::filesystem::path finish(const Choice& choice) override {
    file_.write(kind_ == PinKind::nuke ? format_nuke_pin(choice, keys_)
                                       : format_after_effects_pin(choice, keys_));
    file_.commit();
    return file_.path();
  }

 private:
  PinKind kind_;
  io::OutputFile file_;
  std::vector<PinKey> keys_;
};

}  // namespace

std::unique_ptr<ChoiceExporter> make_pin_exporter(const PinFile& file) {
  return std::make_unique<PinExporter>(file);
}

}  // namespace lktrack::exports
