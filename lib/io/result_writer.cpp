#include "io/result_writer.hpp"

#include <fmt/format.h>

#include "core/file_names.hpp"
#include "io/json.hpp"
#include "io/text.hpp"
#include "io/track_rows.hpp"
#include "io/trajectory_writer.hpp"

namespace lktrack::io {

ResultWriter::ResultWriter(const std::filesystem::path& path)
    : json_(extension_of(path) == ".json"), file_(path) {}

void ResultWriter::begin(const CameraSetup& setup) {
  text_ =
      json_ ? fmt::format("{{\"format_version\":{},\"width\":{},\"height\":{},\n\"setup\":{}", format_version,
                          setup.camera.width, setup.camera.height, dump_json(setup_json(setup)))
            : tracks_csv_header;
}

void ResultWriter::add(const FrameTracks& frame) {
  if (json_) {
    text_ += has_frames_ ? ",\n" : ",\n\"frames\":[\n";
    append_tracks_json(text_, frame);
  } else {
    append_tracks_csv(text_, frame);
  }
  has_frames_ = true;
  // A reader on a pipe gets each frame at once.
  if (text_.size() < (1 << 18) && !file_.is_stream()) return;
  file_.write(text_);
  text_.clear();
}

void ResultWriter::end(const Solution* solution) {
  if (json_) {
    if (has_frames_) text_ += "\n]";
    if (solution != nullptr) text_ += ",\n" + trajectory_json_members(*solution);
    text_ += "}\n";
  }
  file_.write(text_);
}

}  // namespace lktrack::io
