#pragma once

#include <functional>
#include <memory>

#include "export/options.hpp"
#include "export/scene.hpp"
#include "io/track_spool.hpp"

namespace lktrack::exports {

class Exporter;

/// Opens the clip again, from its start.
using ReopenClip = std::function<video::Source()>;

/// Everything that needs colour or the final poses. It keeps the tracks while the job runs, and then serves
/// all its outputs from one more pass over the video.
class Exports {
 public:
  /// Opens the outputs. Without `reopen`, those that need pictures are a UsageError.
  Exports(const ExportOptions& options, ReopenClip reopen);
  ~Exports();

  void add(const FrameTracks& frame) { tracks_.add(frame); }

  /// Adds, each once, what the user has to know of these exports of this solution.
  void warn(const ExportSource& source, std::vector<std::string>& warnings) const;

  /// Appends the names of what it wrote. An export that the solution cannot fill is thrown as an OutputError
  /// after the others are done. `proceed` is told the frames done, and false stops all.
  void write(const ExportSource& source, std::vector<std::filesystem::path>& written,
             const std::function<bool(std::int64_t)>& proceed);

 private:
  bool replay(Scene& scene, const std::function<bool(std::int64_t)>& proceed);

  ExportOptions options_;
  ReopenClip reopen_;
  io::TrackSpool tracks_;
  std::vector<std::unique_ptr<Exporter>> exporters_;
};

/// The files, and the folders of pictures, that these exports write.
std::vector<std::filesystem::path> export_paths(const std::vector<ExportFile>& files);

}  // namespace lktrack::exports
