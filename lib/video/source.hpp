#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "core/frame.hpp"
#include "video/options.hpp"

namespace lktrack::video {

/// What a file's spherical metadata says. `other` is a cube map, a part of the sphere, or one sphere for each
/// eye.
enum class SphereTag : std::uint8_t { none, equirectangular, other };

/// What is known of a clip once it is open. Sizes and the aspect are those of the upright frame.
struct ClipInfo {
  int width = 0;
  int height = 0;
  int rotation = 0;         ///< The clockwise turn that made the stored picture upright: 0, 90, 180 or 270.
  bool mirrored = false;    ///< The stored picture was mirrored left to right before that turn.
  double pixel_aspect = 1;  ///< A pixel's width over its height.
  double fps = 0;           ///< The mean rate. Frames carry their own times.
  /// The frames between start and end, going by the file's header. Good for progress, not for counting.
  std::optional<std::int64_t> declared_frames;
  Decoder decoder = Decoder::ffmpeg;  ///< Never `automatic`. It becomes `nvdec` if that takes over.
  std::string codec;
  bool hdr = false;
  bool is_pipe = false;  ///< It cannot be opened a second time.
  SphereTag sphere = SphereTag::none;
};

/// One upright frame in 8-bit colour for display, HDR tone-mapped.
struct ColourFrame {
  std::int64_t index = 0;
  double time = 0;
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> bgr;  ///< Blue, green, red as OpenCV has them, in rows of 3·width bytes.
};

struct PlanarFrame;

/// A frame that damage has taken.
struct SkippedFrame {
  std::int64_t index = 0;
  double time = 0;
};

/// The decoder could not allocate a picture of this size.
struct NoMemoryForFrame : std::bad_alloc {
  NoMemoryForFrame(int frame_width, int frame_height) : width(frame_width), height(frame_height) {}
  int width;
  int height;
};

/// The frames of a video file, an image, a folder of images, a pattern such as `shot.%04d.png`, or `-`
/// for standard input. Use it from one thread at a time.
///
/// Indices increase, and step by more than 1 where frames are missing. Times never decrease.
class Source {
 public:
  /// Throws InputError if not even one frame can be read, UsageError if the options do not suit the input,
  /// and DeviceError if NVDEC was asked for and is missing or cannot decode the clip.
  Source(const std::filesystem::path& input, const Options& options);
  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  const ClipInfo& info() const;

  /// About how many bytes decoding takes, without the budget of Options::memory and the frames handed out.
  std::int64_t least_memory() const;
  /// Replaces that budget. Call it before the first frame is read.
  void limit_memory(std::size_t bytes);

  /// Where the pixels of later frames go; the heap until this is called. Call it at most once.
  void set_allocator(ImageAllocator allocator);

  /// The next frame in full-range gray, or nothing at the end. The contrast of dim frames is stretched.
  /// Damage never throws: see damage(). Throws UsageError if no frame lies between start and end.
  std::optional<Frame> read();

  /// In place of read(), where the values themselves matter, as in a mask.
  std::optional<Frame> read_unstretched();

  /// The next frame in colour, with the index and time that read() would give it. Frames for which
  /// `wanted(index)` is false are passed over, which saves their conversion.
  std::optional<ColourFrame> read_colour(const std::function<bool(std::int64_t)>& wanted = {});

  /// The next frame as it is stored, in the planes of convert/planes.hpp, with the index and time of read().
  std::optional<PlanarFrame> read_planes();

  /// Lines for the user about what has been read so far, such as a change of size. The list only grows.
  const std::vector<std::string>& warnings() const;

  /// After the last frame: empty, or one line that names the file and says where it is damaged or ends
  /// early. Write the results of the frames that were read, then fail with an InputError.
  const std::string& damage() const;
  /// After the last frame: those between start and end that damage() counts as skipped, in order.
  const std::vector<SkippedFrame>& skipped() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// The files behind an input: the images of a folder or pattern in their order, the file itself, or none
/// for a pipe or for something that cannot be read.
std::vector<std::filesystem::path> input_files(const std::filesystem::path& input);

}  // namespace lktrack::video
