#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/gpu_choice.hpp"

namespace lktrack::video {

enum class Decoder : std::uint8_t { automatic, opencv, ffmpeg, nvdec };

/// In the order of Decoder.
inline constexpr std::array<std::string_view, 4> decoder_names = {"auto", "opencv", "ffmpeg", "nvdec"};

/// Frames beyond either limit are refused before they are decoded. 2^26 pixels are 8192×8192.
inline constexpr int max_frame_side = 16384;
inline constexpr std::int64_t max_frame_pixels = std::int64_t{1} << 26;

/// A place in a clip: a frame's number as the outputs give it, or seconds from the clip's first frame.
struct Position {
  bool is_time = false;
  std::int64_t frame = 0;
  double seconds = 0;
};

/// Reads `120` (a frame), or `4s`, `250ms`, `1:05` and `1:02:03.5` (times). Throws UsageError.
Position parse_position(std::string_view text);

/// A Source trusts these to have passed the checks of lib/options.
struct Options {
  Decoder decoder = Decoder::automatic;
  std::optional<Position> start;  ///< The first frame read is the first at or after this.
  std::optional<Position> end;    ///< The last frame read is the last at or before this.
  /// Replaces the clip's own times by an even rate. Images default to 30 frames a second.
  std::optional<double> fps;
  std::filesystem::path timestamps;  ///< A TUM, EuRoC or KITTI list; frames get its times as they are.
  std::int64_t first_frame = 0;      ///< The number of the clip's first frame.
  std::filesystem::path mask;        ///< One image, or a sequence or video with a mask for each frame.
  /// Each frame is handed out as soon as it can be, without a look at those after it.
  bool live = false;

  // The budget. It changes the speed, never a pixel. A batch divides the machine's among its clips.
  int threads = 0;  ///< 0: the cores that the process may use.
  std::size_t memory = std::size_t{640}
                       << 20;  ///< Bytes for the decoders and the frames that they have ready.

  /// The GPU for NVDEC. Without one `automatic` stays in software.
  std::optional<GpuChoice> gpu;
  int video_engines = 0;  ///< The most of its engines to use, or 0 for all.
  /// `automatic` decodes this much in software while NVDEC opens. A clip that is known to be under four times
  /// as long would not repay the opening and closing, and stays in software.
  std::int64_t pixels_before_gpu = std::int64_t{300} * 1920 * 1080;

  /// Polled while waiting on a pipe, from any thread. Once it returns true, the clip ends there.
  std::function<bool()> interrupted;
};

}  // namespace lktrack::video
