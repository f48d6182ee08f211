#include <opencv2/imgcodecs.hpp>

#include "command.hpp"
#include "console.hpp"
#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/overwrites.hpp"

namespace lktrack::app {
namespace {

void save_gray_frame(io::OutputFile& file, const GrayImage& image) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(extension_of(file.path()), cv::Mat(image.height, image.width, CV_8UC1, image.pixels.get()),
               bytes);
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  file.commit();
}

/// Decodes every frame, since headers often count wrong.
io::Json count_frames(video::Source& source, std::optional<io::OutputFile>& first_frame_file) {
  std::int64_t frames = 0;
  Frame first, last;
  while (std::optional<Frame> frame = source.read()) {
    last = std::move(*frame);
    if (frames++ == 0) first = last;
    show_progress({"reading", frames, source.info().declared_frames.value_or(0)});
  }
  if (first_frame_file && frames > 0) save_gray_frame(*first_frame_file, first.image);
  return {{"frames", frames},
          {"first_frame", first.index},
          {"last_frame", last.index},
          {"first_time", first.time},
          {"last_time", last.time}};
}

pipeline::Outcome probe(const options::JobOptions& job) {
  options::validate(job);
  pipeline::refuse_overwrites(job);
  std::optional<io::OutputFile> frame_file;
  if (!job.output.first_frame.empty()) frame_file.emplace(job.output.first_frame);
  video::Source source(job.input, job.video);
  const video::ClipInfo clip = source.info();
  std::vector<std::string> warnings;
  const Camera camera = pipeline::make_setup(job, clip, warnings).camera;

  io::Json json = {{"format_version", io::format_version}, {"width", clip.width}, {"height", clip.height}};
  json.update(count_frames(source, frame_file));
  json.update({{"fps", clip.fps},
               {"rotation", clip.rotation},
               {"mirrored", clip.mirrored},
               {"pixel_aspect", clip.pixel_aspect},
               {"codec", clip.codec},
               {"hdr", clip.hdr},
               {"decoder", name_of(video::decoder_names, source.info().decoder)}});
  if (job.camera.is_given() || is_spherical(camera)) json["camera"] = io::camera_json(camera);
  warnings.insert(warnings.end(), source.warnings().begin(), source.warnings().end());
  json["warnings"] = warnings;
  for (const std::string& warning : warnings) log_warning(warning);
  print_data(io::dump_json(json, 2));
  if (!source.damage().empty()) throw InputError(source.damage());
  return pipeline::Outcome::done;
}

}  // namespace

Command probe_command() {
  const auto job = std::make_shared<options::JobOptions>(options::JobKind::probe);
  return {"probe",
          "Print what lktrack sees in a clip and its calibration, as JSON.",
          {"INPUT"},
          options::schema(*job),
          "Example:\n  lktrack probe clip.mp4 --camera camera.yaml --save-frame first.png",
          [job](const Arguments& arguments) {
            job->input = arguments.inputs[0];
            return probe(*job);
          }};
}

}  // namespace lktrack::app
