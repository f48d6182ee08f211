#pragma once

// Small clips of a known picture, made with the ffmpeg command, and what a Source reads from them.

#include <string>
#include <vector>

#include "support/scratch_folder.hpp"
#include "video/source.hpp"

namespace lktrack::test {

inline constexpr int clip_width = 96;
inline constexpr int clip_height = 64;
inline constexpr double clip_fps = 25;
/// The mean error that the tests' compression stays under. Any two of the pattern's frames differ by far
/// more.
inline constexpr double coding_error = 3.5;

/// Frame `number` of a smooth, moving pattern with no symmetry.
GrayImage pattern_frame(int number, int width = clip_width, int height = clip_height);

/// The mean absolute difference; 255 if the sizes differ.
double difference(const GrayImage& a, const GrayImage& b);

class ClipFolder : public ScratchFolder {
 public:
  /// Runs ffmpeg in this folder.
  void ffmpeg(const std::string& arguments) const;
  /// Encodes the pattern. `arguments` follow the pattern's input, and come before `name`.
  std::filesystem::path encode(const std::string& name, const std::string& arguments, int frames = 12,
                               int width = clip_width, int height = clip_height) const;
  std::filesystem::path write_pgm(const std::string& name, const GrayImage& image) const;
};

struct Reading {
  video::ClipInfo info;
  std::vector<Frame> frames;
  std::string warnings;  ///< One a line.
  std::string damage;

  std::vector<std::int64_t> indices() const;
};

Reading read_clip(const std::filesystem::path& input, const video::Options& options = {});
/// Reads the file's bytes from standard input, through a real pipe.
Reading read_through_pipe(const std::filesystem::path& file, const video::Options& options = {});

/// Frames `first` to `first + count - 1` are there, each at its time and with the pattern's frame of its
/// index.
void check_pattern(const Reading& reading, int count, int first = 0);
/// The same indices and times, and pixels whose mean difference is within the tolerance.
void check_same(const Reading& a, const Reading& b, double tolerance = 0);

}  // namespace lktrack::test
