#pragma once

// The exports of `follow` and `plane`.

#include <memory>

#include "core/followed.hpp"
#include "export/options.hpp"
#include "video/source.hpp"

namespace lktrack::exports {

/// What an export knows of its job.
struct Choice {
  std::string clip_name;
  video::ClipInfo clip;
  std::int64_t first_number = 0;  ///< Of the whole clip's first frame.
  std::int64_t frame = 0;         ///< In which the corners, the ruler and the zero were given.
  bool is_plane = false;
  /// Each key has its frame. A plane has one query for each corner. Empty if nothing is chosen yet.
  std::vector<Query> queries;
  std::optional<Ruler> ruler;
  std::optional<Vec2d> zero;
  bool steady = false;
  std::vector<std::string> warnings;

  /// A plane's corners as the top left, top right, bottom right and bottom left of what is laid on it. Given
  /// anticlockwise, they would mirror it.
  Quad clockwise(Quad quad) const {
    const auto given = [&](int corner) { return queries[corner].keys[0].pixel; };
    if (winding_of({given(0), given(1), given(2), given(3)}) < 0) std::swap(quad[1], quad[3]);
    return quad;
  }
};

struct ChosenFrame {
  const FollowedFrame& followed;
  const std::vector<Measurement>& measurements;
  /// Null if no export looks at pictures, or damage has taken this one.
  const video::ColourFrame* picture = nullptr;
  GrayImage mask;
};

/// One export. It opens its file when it is made, and sees the frames once, in order.
class ChoiceExporter {
 public:
  ChoiceExporter() = default;
  ChoiceExporter(const ChoiceExporter&) = delete;
  ChoiceExporter& operator=(const ChoiceExporter&) = delete;
  virtual ~ChoiceExporter() = default;

  virtual bool looks_at_pictures() const { return true; }
  virtual void add(const Choice& choice, const ChosenFrame& frame) = 0;
  /// Returns the file's name.
  virtual std::filesystem::path finish(const Choice& choice) = 0;
  /// Empty, or where a file that it has read is damaged.
  virtual std::string damage() const { return {}; }
};

std::unique_ptr<ChoiceExporter> make_pin_exporter(const PinFile& file);
/// `insert` may be empty. Throws InputError if it cannot be read.
std::unique_ptr<ChoiceExporter> make_choice_overlay(const std::filesystem::path& file,
                                                    const std::filesystem::path& insert);
std::unique_ptr<ChoiceExporter> make_choice_report(const std::filesystem::path& file);

}  // namespace lktrack::exports
