#include "options/kinds.hpp"

#include "video/source.hpp"

#include "core/text.hpp"

namespace lktrack::options {
namespace {

Option path_option(const char* name, const char* help, Option::Kind kind, std::filesystem::path& target) {
  return {name,
          "FILE",
          help,
          kind,
          [&target](const std::string& text) { target = text; },
          [&target] { return target.empty() ? io::Json() : io::Json(target.string()); },
          [&target] { return std::vector{&target}; },
          [&target] { return std::vector{target}; }};
}

}  // namespace

double parse_share(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double share =
      parse_whole<double>(text.substr(0, text.size() - percent)).value_or(-1) / (percent ? 100 : 1);
  if (share < 0 || share > 1) throw std::invalid_argument("must be from 0 to 1, or from 0% to 100%");
  return share;
}

std::pair<std::string_view, std::string_view> split_at(std::string_view text, char mark, const char* form) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) throw std::invalid_argument(fmt::format("must have the form {}", form));
  return {text.substr(0, at), text.substr(at + 1)};
}

Option flag_option(const char* name, const char* help, bool& target) {
  const bool is_negative = std::string_view(name).starts_with("no-");
  const auto set = [&target, is_negative](const std::string& text) {
    if (!text.empty() && text != "true" && text != "false")
      throw std::invalid_argument("must be true or false");
    target = (text != "false") != is_negative;
  };
  return {name, "",
          help, Option::Kind::flag,
          set,  [&target, is_negative] { return io::Json(target != is_negative); }};
}

Option input_option(const char* name, const char* help, std::filesystem::path& target) {
  return path_option(name, help, Option::Kind::input, target);
}

Option pictures_option(const char* name, const char* help, std::filesystem::path& path) {
  Option option = input_option(name, help, path);
  option.files = [&path] { return path.empty() ? std::vector{path} : video::input_files(path); };
  return option;
}

Option output_option(const char* name, const char* help, std::filesystem::path& target) {
  return path_option(name, help, Option::Kind::output, target);
}

Option share_option(const char* name, const char* help, std::optional<double>& target) {
  Option option = number_option(name, "SHARE", help, target, 0.0, 1.0);
  option.apply = [&target](const std::string& text) { target = parse_share(text); };
  return option;
}

}  // namespace lktrack::options
