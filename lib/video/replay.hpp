#pragma once

#include <functional>
#include <limits>
#include <map>

#include "video/source.hpp"

namespace lktrack::video {

/// A clip that can be read in any stretch, in either direction and any number of times. Its frames are those
/// that Source::read_colour() gives with the same options. Use it from one thread at a time.
///
/// A codec only runs forwards, so a backward visit decodes a group of pictures, hands them out in reverse,
/// and meanwhile decodes the group before. Each of the two takes at most a fifth of Options::memory, and as
/// much as Options::memory in a temporary file, however long the clip is.
class Replay {
 public:
  /// As an end of a visit, the last frame of any clip.
  static constexpr std::int64_t clip_end = std::numeric_limits<std::int64_t>::max();

  /// Throws as Source does, and UsageError for a pipe.
  Replay(const std::filesystem::path& input, const Options& options);

  const ClipInfo& info() const { return info_; }

  /// Replaces Options::memory.
  void limit_memory(std::size_t bytes) { options_.memory = bytes; }

  /// Gives the frames whose indices are `from` to `to`, both included and clamped to the clip. With
  /// `to < from` it goes backwards. It stops when `on_frame` returns false, or at Options::interrupted.
  /// Indices skip the frames that damage has taken. Each visit opens the clip anew, so make few and long
  /// ones. Within a backward one, `on_frame` may call only info() and mask().
  void visit(std::int64_t from, std::int64_t to, const std::function<bool(const ColourFrame&)>& on_frame);

  /// Within `on_frame`: that frame's mask, whose pixels are 0 where it hides. Empty without Options::mask.
  const GrayImage& mask() const { return mask_; }

  std::int64_t first_index() const { return first_; }
  /// Unless a visit has reached the end, this decodes the clip's last pictures.
  std::int64_t last_index();

  /// As in Source, for all the stretches that were read to their end.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::string& damage() const { return damage_; }
  /// The time of each frame that damage has taken, by its index.
  const std::map<std::int64_t, double>& skipped() const { return skipped_; }

 private:
  using OnFrame = std::function<bool(const ColourFrame&)>;
  using Take = std::function<bool(ColourFrame&, GrayImage& mask)>;

  /// Decodes forwards, and converts the frames only if there is a `take`. Returns the last index that it saw.
  std::optional<std::int64_t> read(std::int64_t from, std::int64_t to, const Take& take);
  void visit_backwards(std::int64_t from, std::int64_t to, const OnFrame& on_frame);
  void note_faults(const Source& source, std::int64_t from);
  bool is_interrupted() const { return options_.interrupted && options_.interrupted(); }

  std::filesystem::path input_;
  Options options_;
  ClipInfo info_;
  std::int64_t first_ = 0;
  std::int64_t limit_ = 0;  ///< No index is higher.
  std::optional<std::int64_t> last_;
  GrayImage mask_;
  std::vector<std::string> warnings_;
  std::map<std::int64_t, double> skipped_;
  std::string damage_;
  std::int64_t damage_from_ = clip_end;
};

}  // namespace lktrack::video
