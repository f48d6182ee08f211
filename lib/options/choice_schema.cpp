#include "options/choice_schema.hpp"

#include "io/result_reader.hpp"
#include "io/track_rows.hpp"
#include "options/kinds.hpp"
#include "video/source.hpp"

namespace lktrack::options {
namespace {

/// `Count` pixels, as numbers between commas.
template <std::size_t Count>
std::array<Vec2d, Count> parse_pixels(std::string_view text, const char* form) {
  const auto refuse = [&] { throw std::invalid_argument(fmt::format("must have the form {}", form)); };
  if (std::ranges::count(text, ',') != 2 * Count - 1) refuse();
  std::array<Vec2d, Count> pixels;
  for (std::size_t i = 0; i < 2 * Count; ++i) {
    std::string_view field = text.substr(0, text.find(','));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    while (field.starts_with(' ')) field.remove_prefix(1);
    const std::optional<double> value = parse_whole<double>(field);
    if (!value) refuse();
    if (std::abs(value.value_or(0)) > io::max_coordinate)
      throw std::invalid_argument("is far outside any picture");
    pixels[i / 2][i % 2] = value.value_or(0);
  }
  return pixels;
}

io::Json pixels_json(std::span<const Vec2d> pixels) {
  io::Json list = io::Json::array();
  for (const Vec2d& pixel : pixels) list.insert(list.end(), {pixel[0], pixel[1]});
  return list;
}

Option corners_option(std::optional<Quad>& corners) {
  const auto set = [&corners](const std::string& text) {
    const Quad quad = parse_pixels<4>(text, "X0,Y0,X1,Y1,X2,Y2,X3,Y3");
    if (winding_of(quad) == 0) {
      throw std::invalid_argument(
          "has corners that are crossed, bent inwards or in a line; go round the plane: top left, top right, "
          "bottom right, bottom left");
    }
    corners = quad;
  };
  const auto get = [&corners] { return corners ? pixels_json(*corners) : io::Json(); };
  return {
      "corners", "X0,Y0,...,X3,Y3", "Top left, top right, bottom right, bottom left", Option::Kind::text, set,
      get};
}

Option ruler_option(std::optional<Ruler>& ruler) {
  const auto set = [&ruler](const std::string& text) {
    constexpr const char* form = "X1,Y1,X2,Y2=LENGTH, such as 40,600,420,600=1.5m";
    const auto [pixels, length] = split_at(text, '=', form);
    const auto [from, to] = parse_pixels<2>(pixels, form);
    if (norm(to - from) < 1) throw std::invalid_argument("must have its ends at least a pixel apart");
    const std::size_t number_end = length.find_last_of("0123456789.") + 1;
    const std::size_t unit = std::min(length.find_first_not_of(' ', number_end), length.size());
    const std::optional<double> value = parse_whole<double>(length.substr(0, number_end));
    if (!value || *value < 1e-12 || *value > 1e12)
      throw std::invalid_argument("must end in a length above 0, such as =1.5 or =1.5m");
    ruler = {from, to, *value, std::string(length.substr(unit))};
  };
  const auto get = [&ruler]() -> io::Json {
    if (!ruler) return {};
    return {{"ends", pixels_json(std::array{ruler->from, ruler->to})},
            {"length", ruler->length},
            {"unit", ruler->unit}};
  };
  return {"ruler",
          "X1,Y1,X2,Y2=LENGTH",
          "Two pixels and their real distance, such as =1.5m",
          Option::Kind::text,
          set,
          get};
}

Option zero_option(std::optional<Vec2d>& zero) {
  const auto set = [&zero](const std::string& text) { zero = parse_pixels<1>(text, "X,Y")[0]; };
  const auto get = [&zero] { return zero ? pixels_json(std::array{*zero}) : io::Json(); };
  return {"zero", "X,Y", "The pixel at which X and Y are 0 [the bottom left]", Option::Kind::text, set, get};
}

Option query_frame_option(const char* help, std::optional<std::int64_t>& frame) {
  return number_option("frame", "N", help, frame, std::int64_t{0}, io::max_frame_number);
}

Option insert_option(std::filesystem::path& insert) {
  Option option = input_option("insert", "An image or a video to lay on the plane in --overlay", insert);
  option.files = [&insert] { return insert.empty() ? std::vector{insert} : video::input_files(insert); };
  return option;
}

Option choice_summary_option(OutputOptions& output) {
  return output_option("summary", "JSON: parameters, totals, warnings, seconds", output.summary);
}

std::vector<OptionGroup> follow_groups(JobOptions& job) {
  ChoiceOptions& choice = job.choice;
  OutputOptions& output = job.output;
  return {
      {"Points",
       {input_option("points", "CSV with x,y, and optionally frame, track_id and name", job.points),
        query_frame_option("The frame of --ruler, --zero and rows that name none [the first]", choice.frame)},
       OptionGroup::Role::parameters},
      {"Measuring (each adds X,Y,vX,vY)",
       {ruler_option(choice.ruler), zero_option(choice.zero),
        flag_option("steady", "Take the camera's own motion out", choice.steady)},
       OptionGroup::Role::parameters},
      {"Output",
       {output_option("out", "Every point in every frame, as .csv; - is stdout [NAME.followed.csv]",
                      output.result)
            .with_letter('o'),
        output_option("overlay", "An .mp4 with the points drawn in", output.exports.overlay),
        output_option("report", "One .html page with plots, on which to pick points", output.exports.report),
        choice_summary_option(output)},
       OptionGroup::Role::outputs}};
}

std::vector<OptionGroup> plane_groups(JobOptions& job) {
  ChoiceOptions& choice = job.choice;
  OutputOptions& output = job.output;
  return {
      {"Plane",
       {corners_option(choice.corners),
        query_frame_option("The frame of --corners [the first]", choice.frame),
        input_option("camera", "A calibration, for a lens that distorts", job.camera.file)},
       OptionGroup::Role::parameters},
      {"Output",
       {output_option("out", "The corners in every frame, as .csv; - is stdout [NAME.plane.csv]",
                      output.result)
            .with_letter('o'),
        kinds_of_file_option("export", "A corner pin: nuke=FILE.nk or ae=FILE.txt; may be repeated",
                             choice.pins, exports::pin_kind_names),
        output_option("overlay", "An .mp4 with the plane drawn in", output.exports.overlay),
        insert_option(choice.insert),
        output_option("report", "One .html page with plots, on which to pick corners", output.exports.report),
        choice_summary_option(output)},
       OptionGroup::Role::outputs},
      {"Quality gates (exit code 6)",
       {share_option("min-solved", "The least share of solved frames: 0.95 or 95%", job.min_solved)}}};
}

}  // namespace

std::vector<OptionGroup> choice_groups(JobOptions& job) {
  std::vector<OptionGroup> groups = job.kind == JobKind::follow ? follow_groups(job) : plane_groups(job);
  for (OptionGroup& group : groups) {
    for (Option& option : group.options) option.jobs = {job.kind};
  }
  return groups;
}

}  // namespace lktrack::options
