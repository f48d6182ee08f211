#pragma once

#include <filesystem>
#include <string>

#include "core/camera_setup.hpp"
#include "core/solution.hpp"
#include "core/tracks.hpp"
#include "io/output_file.hpp"

namespace lktrack::io {

/// Streams a job's main output: the tracks as CSV, or tracks and trajectory as one JSON document.
class ResultWriter {
 public:
  /// A name that ends in .json gets JSON, and any other CSV. Throws OutputError.
  explicit ResultWriter(const std::filesystem::path& path);

  /// Call it before the first frame. `setup` is what `lktrack solve` needs to repeat the job.
  void begin(const CameraSetup& setup);
  void add(const FrameTracks& frame);
  /// Writes all that is left. The solution, if there is one, goes into a JSON document.
  void end(const Solution* solution);

  OutputFile& file() { return file_; }

 private:
  bool json_;
  OutputFile file_;
  bool has_frames_ = false;
  std::string text_;
};

}  // namespace lktrack::io
