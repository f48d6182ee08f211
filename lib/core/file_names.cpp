#include "core/file_names.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"

namespace lktrack {
inline namespace core {
namespace fs = std::filesystem;
namespace {

/// `list` has a space before and after each extension.
bool has_extension(const fs::path& name, std::string_view list) {
  const std::string extension = extension_of(name);
  return extension.size() > 1 && list.find(' ' + extension.substr(1) + ' ') != std::string_view::npos;
}

/// Takes the leading number off `text`, without its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view number = text.substr(0, end_of_digits(text, 0));
  text.remove_prefix(number.size());
  while (number.starts_with('0')) number.remove_prefix(1);
  return number;
}

std::string folder_name(const fs::path& folder) {
  return fs::absolute(folder / ".").lexically_normal().parent_path().filename().string();
}

}  // namespace

std::string extension_of(const fs::path& path) {
  return lower_case(path.extension().string());
}

bool has_image_extension(const fs::path& name) {
  return has_extension(name,
                       " png jpg jpeg jpe tif tiff bmp pgm ppm pbm pnm pam pfm dpx exr webp tga jp2 sgi ");
}

bool has_video_extension(const fs::path& name) {
  return has_extension(
      name,
      " mp4 m4v mov qt 3gp 3g2 mkv webm avi mts m2ts ts mpg mpeg m2v vob mxf wmv asf flv ogv dv "
      "y4m ivf h264 264 h265 265 hevc mjpeg mjpg insv ");
}

bool is_stream_name(const fs::path& path) {
  std::error_code ignored;
  return path == "-" || fs::is_other(path, ignored);
}

fs::path partial_path(const fs::path& path) {
  return fs::path(path).replace_extension(".partial" + path.extension().string());
}

std::string clip_name(const fs::path& input) {
  std::error_code ignored;
  if (input == "-") return "stdin";
  if (fs::is_directory(input, ignored)) return folder_name(input);
  std::string name = input.stem().string();
  if (!fs::exists(input, ignored) && name.find('%') != std::string::npos) {
    name.erase(name.find('%'));
    name.erase(name.find_last_not_of("._- ") + 1);
    if (name.empty()) return folder_name(input.parent_path());
  }
  return name;
}

bool natural_less(const std::string& a, const std::string& b) {
  std::string_view left = a, right = b;
  while (!left.empty() && !right.empty()) {
    if (is_digit(left[0]) && is_digit(right[0])) {
      const std::string_view x = take_number(left), y = take_number(right);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
    } else {
      const unsigned char x = lower_letter(left[0]), y = lower_letter(right[0]);
      if (x != y) return x < y;
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.empty() && right.empty() ? a < b : left.empty();
}

std::string name_family(const std::string& name) {
  std::string family;
  for (const char c : name) {
    if (!is_digit(c)) {
      family += lower_letter(c);
    } else if (!family.ends_with('0')) {
      family += '0';
    }
  }
  return family;
}

std::optional<std::int64_t> NamePattern::match(std::string_view name) const {
  if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix))
    return {};
  const std::string_view text = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  if (end_of_digits(text, 0) != text.size() || text.size() < digits) return {};
  if (digits > 0 && text.size() > digits && text[0] == '0') return {};
  std::int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return {};
  return number;
}

std::optional<NamePattern> parse_name_pattern(std::string_view text) {
  NamePattern pattern;
  int fields = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t after_width = end_of_digits(text, i + 1);
    const bool hashes = text.substr(i, 2) == "##";
    if (hashes) {
      pattern.digits = std::min(text.find_first_not_of('#', i), text.size()) - i;
      i += pattern.digits - 1;
      ++fields;
    } else if (text[i] == '%' && text.substr(after_width, 1) == "d") {
      std::from_chars(text.data() + i + 1, text.data() + after_width, pattern.digits);
      i = after_width;
      ++fields;
    } else {
      (fields == 0 ? pattern.prefix : pattern.suffix) += text[i];
      if (text.substr(i, 2) == "%%") ++i;
    }
  }
  return fields == 1 ? std::optional(pattern) : std::nullopt;
}

}  // namespace core
}  // namespace lktrack
