// The track points of a GPX file.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <pugixml.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/calibration/plain_text.hpp"
#include "sensors/formats.hpp"

namespace lktrack::sensors {
namespace {

/// Whatever their namespace's prefix.
std::vector<pugi::xml_node> children_named(const pugi::xml_node& parent, std::string_view wanted) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    const std::string_view name = child.name();
    if (lower_case(name.substr(name.find(':') + 1)) == wanted) found.push_back(child);
  }
  return found;
}

std::string_view child_text(const pugi::xml_node& parent, std::string_view name) {
  const std::vector<pugi::xml_node> found = children_named(parent, name);
  return found.empty() ? "" : found[0].child_value();
}

/// `2024-05-01T09:30:00.25Z` as seconds since 1970. It may end in a zone such as `+02:00`, or in none for
/// UTC.
std::optional<double> parse_date_time(std::string_view text) {
  constexpr std::size_t date_length = 10;
  const std::size_t zone = std::min(text.find_first_of("Zz+-", date_length), text.size());
  std::vector<double> parts;
  for (const std::string_view word : io::split_words(text, "-+:TtZz ")) {
    const std::optional<double> part = io::parse_number(word);
    if (!part || *part > (parts.empty() ? 9999 : 61)) return {};
    parts.push_back(*part);
  }
  const bool has_zone = zone < text.size() && lower_letter(text[zone]) != 'z';
  if (parts.size() != (has_zone ? 8U : 6U)) return {};
  const auto date =
      std::chrono::year(static_cast<int>(parts[0])) / static_cast<int>(parts[1]) / static_cast<int>(parts[2]);
  if (!date.ok()) return {};
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  const double ahead = has_zone ? (text[zone] == '-' ? -1 : 1) * (60 * parts[6] + parts[7]) : 0;
  return 86400 * days + 3600 * parts[3] + 60 * (parts[4] - ahead) + parts[5];
}

class GpxReader {
 public:
  GpxReader(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  GpsLog read() {
    pugi::xml_document document;
    const unsigned options = pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute;
    if (const auto result = document.load_buffer(text_.data(), text_.size(), options, pugi::encoding_utf8);
        !result)
      fail(result.offset, fmt::format("this is not valid XML ({})", lower_case(result.description())));
    for (const pugi::xml_node& root : children_named(document, "gpx")) {
      for (const pugi::xml_node& track : children_named(root, "trk")) {
        for (const pugi::xml_node& stretch : children_named(track, "trkseg")) {
          for (const pugi::xml_node& point : children_named(stretch, "trkpt")) add(point);
        }
      }
    }
    if (with_height_.size() > without_height_.size()) return {name_, with_height_};
    if (without_height_.empty()) {
      throw InputError(fmt::format(
          "{} has no GPX track points with a time; export the recorded track, not a route or waypoints",
          name_));
    }
    without_height_.insert(without_height_.end(), with_height_.begin(), with_height_.end());
    return {name_, without_height_, HeightDatum::none};
  }

 private:
  [[noreturn]] void fail(std::ptrdiff_t offset, std::string_view problem) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n');
    throw InputError(fmt::format("{}, line {}: {}", name_, line, problem));
  }

  double number(const pugi::xml_node& point, std::string_view key, std::string_view text) const {
    if (const std::optional<double> value = io::parse_number(text)) return *value;
    fail(point.offset_debug(), fmt::format("the point's {} is `{}`, and not a number with a decimal point",
                                           key, io::printable(text)));
  }

  void add(const pugi::xml_node& point) {
    const std::string_view stamp = child_text(point, "time"), height = child_text(point, "ele");
    if (stamp.empty() || child_text(point, "fix") == "none") return;
    const std::optional<double> time = parse_date_time(stamp);
    if (!time) {
      fail(point.offset_debug(),
           fmt::format("the time `{}` is not written like 2024-05-01T09:30:00Z", io::printable(stamp)));
    }
    (height.empty() ? without_height_ : with_height_)
        .push_back({*time,
                    {number(point, "lat", point.attribute("lat").value()),
                     number(point, "lon", point.attribute("lon").value()),
                     height.empty() ? 0 : number(point, "ele", height)}});
  }

  std::string_view text_;
  const std::string& name_;
  std::vector<GpsFix> with_height_, without_height_;
};

}  // namespace

GpsLog parse_gpx(std::string_view text, const std::string& name) {
  return GpxReader(text, name).read();
}

}  // namespace lktrack::sensors
