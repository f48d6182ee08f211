// The subtitles in which DJI's drones log their flight. DJI publishes no specification, and there are three
// dialects of position:
//
//   [latitude: 47.1] [longitude: 8.5] [rel_alt: 30.0 abs_alt: 512.3]   some models spell it `longtitude`
//   GPS(8.5,47.1,16) BAROMETER:30.0    longitude first, then the satellites; or `Hb:30.0`, or `H 30.0m`
//   GPS(47.1,8.5,0.0M) BAROMETER:30.0M     the Matrice: latitude first, and known by the M

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/calibration/plain_text.hpp"
#include "sensors/formats.hpp"

namespace lktrack::sensors {
namespace {

/// `00:01:02,345`.
std::optional<double> parse_cue_time(std::string_view text) {
  const std::vector<std::string_view> words = io::split_words(text, " \t:,.");
  if (words.size() != 4) return {};
  const auto hours = parse_whole<int>(words[0]), minutes = parse_whole<int>(words[1]);
  const auto seconds = parse_whole<double>(fmt::format("{}.{}", words[2], words[3]));
  if (!hours || !minutes || !seconds || std::abs(*seconds) > 61) return {};
  return 3600.0 * *hours + 60.0 * *minutes + *seconds;
}

/// An editor may have put no-break spaces in.
std::string with_plain_spaces(std::string text) {
  for (std::size_t at = 0; (at = text.find("\u00A0", at)) != std::string::npos;) text.replace(at, 2, "  ");
  return text;
}

class Cue {
 public:
  Cue(const TimedBytes& subtitle, const std::string& name)
      : text_(with_plain_spaces(lower_case(subtitle.bytes))), time_(subtitle.time), name_(name) {}

  /// The first number that follows one of these words.
  std::optional<double> value(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      for (std::size_t at = 0; (at = text_.find(key, at)) != std::string::npos; ++at) {
        if (at > 0 && text_[at - 1] >= 'a' && text_[at - 1] <= 'z') continue;
        const std::size_t start = std::min(text_.find_first_not_of(" \t:", at + key.size()), text_.size()),
                          end = std::min(text_.find_first_not_of("+-.0123456789", start), text_.size());
        const std::string_view word = std::string_view(text_).substr(start, end - start);
        const std::optional<double> number = parse_whole<double>(word);
        if (!number) continue;
        if (end + 1 < text_.size() && text_[end] == ',' && is_digit(text_[end + 1])) refuse_decimal_commas();
        return number;
      }
    }
    return {};
  }

  /// Without its height. Nothing while the receiver has no fix.
  std::optional<Geodetic> position() const {
    const auto latitude = value({"latitude"}), longitude = value({"longitude", "longtitude"});
    if (latitude && longitude) return Geodetic{*latitude, *longitude};
    const std::size_t key = std::min(text_.find("gps"), text_.find("rtk"));
    const std::size_t open = key == std::string::npos ? key : text_.find_first_not_of(" \t:", key + 3);
    if (open == std::string::npos || text_[open] != '(') return {};
    const std::vector<std::string_view> words =
        io::split_words(std::string_view(text_).substr(open + 1, text_.find(')', open) - open - 1), ", \t");
    if (words.size() < 2) return {};
    const auto first = parse_whole<double>(words[0]), second = parse_whole<double>(words[1]);
    if (!first || !second) return {};
    if (words.size() > 3) refuse_decimal_commas();
    const bool has_latitude_first =
        words.back().ends_with('m') ? std::abs(*first) <= 90 : std::abs(*second) > 90;
    return has_latitude_first ? Geodetic{*first, *second} : Geodetic{*second, *first};
  }

 private:
  [[noreturn]] void refuse_decimal_commas() const {
    throw InputError(fmt::format(
        "{}: the subtitle at {:.3f} s seems to have decimal commas; use the file as the drone wrote it",
        name_, time_));
  }

  std::string text_;
  double time_;
  const std::string& name_;
};

}  // namespace

std::vector<TimedBytes> parse_subrip(std::string_view text, const std::string& name) {
  std::vector<TimedBytes> subtitles;
  int number = 0;
  for (const std::string_view line : io::split_lines(text)) {
    ++number;
    const std::size_t arrow = line.find("-->");
    if (arrow == std::string_view::npos) {
      if (!subtitles.empty()) subtitles.back().bytes.append(line).append("\n");
      continue;
    }
    const std::optional<double> start = parse_cue_time(line.substr(0, arrow));
    if (!start) {
      throw InputError(fmt::format("{}, line {}: expected times like 00:00:01,000 --> 00:00:02,000 in `{}`",
                                   name, number, io::printable(line)));
    }
    if (!subtitles.empty() && *start < subtitles.back().time) {
      throw InputError(
          fmt::format("{}, line {}: the time is earlier than the one before; give the subtitles of one video",
                      name, number));
    }
    subtitles.push_back({*start, 0, {}});
  }
  if (subtitles.empty()) throw InputError(fmt::format("{} has no subtitles", name));
  return subtitles;
}

GpsLog parse_dji_subtitles(std::span<const TimedBytes> subtitles, const std::string& name) {
  // By HeightDatum. A log's heights must not mix two of them, so the commonest is kept.
  std::array<std::vector<GpsFix>, height_datum_names.size()> fixes;
  for (const TimedBytes& subtitle : subtitles) {
    const Cue cue(subtitle, name);
    std::optional<Geodetic> position = cue.position();
    if (!position) continue;
    const auto absolute = cue.value({"abs_alt", "altitude"}),
               relative = cue.value({"rel_alt", "barometer", "hb", "h"});
    position->height = absolute.value_or(relative.value_or(0));
    fixes[absolute ? 0 : relative ? 1 : 2].push_back({subtitle.time, *position});
  }
  auto* const commonest = std::ranges::max_element(fixes, {}, &std::vector<GpsFix>::size);
  return {name, std::move(*commonest), static_cast<HeightDatum>(commonest - fixes.data())};
}

}  // namespace lktrack::sensors
