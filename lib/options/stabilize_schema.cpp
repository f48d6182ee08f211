#include "options/stabilize_schema.hpp"

#include "options/kinds.hpp"

namespace lktrack::options {
namespace {

Option crop_option(double& max_crop) {
  const auto set = [&max_crop](const std::string& text) {
    constexpr const char* range = "must be from 0% to 50%, or from 0 to 0.5";
    try {
      max_crop = parse_share(text);
    } catch (const std::invalid_argument&) {
      throw std::invalid_argument(range);
    }
    if (!(max_crop <= 0.5)) throw std::invalid_argument(range);
  };
  return {"max-crop",
          "SHARE",
          fmt::format("The most of the width and height to cut off [{:g}%]", 100 * max_crop),
          Option::Kind::number,
          set,
          [&max_crop] { return io::Json(max_crop); }};
}

}  // namespace

std::vector<OptionGroup> stabilize_groups(JobOptions& job) {
  SteadyOptions& steady = job.steady;
  std::vector<OptionGroup> groups = {
      {"Output",
       {output_option("out", "The steady video, as .mp4 [NAME.steady.mp4]", job.output.result)
            .with_letter('o'),
        choice_option("codec", "auto is h264 for 8 bits, and vp9 for more", steady.codec,
                      video::video_codec_names),
        number_option("crf", "N", "The quality, on x264's scale; less is better", steady.crf, 1, 45),
        output_option("transforms", "CSV: where each steady frame lies in its source frame",
                      steady.transforms),
        output_option("summary", "JSON: crop, devices, parameters, camera, warnings, seconds",
                      job.output.summary)},
       OptionGroup::Role::outputs},
      {"Stabilising",
       {number_option("smooth", "SECONDS", "Even out the motion over this long before and after a frame",
                      steady.path.smooth, 0.0, 30.0),
        flag_option("lock", "Hold the view still, as on a tripod", steady.path.lock),
        crop_option(steady.path.max_crop)},
       OptionGroup::Role::parameters}};
  for (OptionGroup& group : groups) {
    for (Option& option : group.options) option.jobs = {JobKind::stabilize};
  }
  return groups;
}

}  // namespace lktrack::options
