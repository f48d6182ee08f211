#include "io/calibration/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "io/calibration/plain_text.hpp"

namespace lktrack::io::calibration {
namespace {

constexpr int max_depth = 32;
constexpr int max_values = 1'000'000;
constexpr int max_marks = 500'000;
/// Of a key or a scalar. A YAML alias can repeat a long one many times.
constexpr std::size_t max_word = 200;

void check_depth(int depth) {
  if (depth > max_depth) throw Invalid("is nested too deeply to be a calibration");
}

/// `budget` counts values down.
void spend(int& budget) {
  if (--budget < 0) throw Invalid("has over a million values, too many for a calibration");
}

Entry scalar_entry(std::string_view text) {
  if (text.size() > max_word) return {.text = "long"};
  if (const std::optional<double> number = parse_number(text)) return {.numbers = {*number}};
  return {.text = simplified(text)};
}

void add_element(Entry& list, Entry element) {
  if (!element.children.empty()) {
    list.children.push_back(std::move(element));
  } else if (element.numbers.empty()) {
    list.numbers.push_back(NAN);
  } else {
    list.numbers.insert(list.numbers.end(), element.numbers.begin(), element.numbers.end());
  }
}

void add_member(Entry& map, std::string_view key, Entry member) {
  member.key = simplified(key.substr(0, max_word));
  if (member.key == "data") map.numbers = member.numbers;
  map.children.push_back(std::move(member));
}

/// Aliases can make a short document endless.
Entry from_yaml(const YAML::Node& node, int depth, int& budget) {
  check_depth(depth);
  spend(budget);
  if (node.IsScalar()) return scalar_entry(node.Scalar());
  Entry entry;
  for (const auto& item : node) {
    if (node.IsMap()) {
      add_member(entry, item.first.Scalar(), from_yaml(item.second, depth + 1, budget));
    } else {
      add_element(entry, from_yaml(item, depth + 1, budget));
    }
  }
  return entry;
}

/// Takes the events of nlohmann's parser. That library's own tree needs quadratic time to keep keys in order.
class JsonEvents {
 public:
  explicit JsonEvents(std::string_view text) : text_(text) {}

  Entry root() && { return std::move(root_); }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.text = value ? "true" : "false"}); }
  bool number_integer(std::int64_t value) { return add({.numbers = {static_cast<double>(value)}}); }
  bool number_unsigned(std::uint64_t value) { return add({.numbers = {static_cast<double>(value)}}); }
  bool number_float(double value, const std::string& /*text*/) { return add({.numbers = {value}}); }
  bool string(const std::string& text) { return add(scalar_entry(text)); }
  bool binary(const nlohmann::json::binary_t& /*bytes*/) { return add({}); }
  bool start_object(std::size_t /*size*/) { return open(); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& name) {
    open_.back().key = name;
    return true;
  }
  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& error) const {
    if (dynamic_cast<const nlohmann::json::out_of_range*>(&error) != nullptr)
      throw Invalid("has a number that is out of range");
    throw Invalid(
        fmt::format("is not valid JSON at line {}", 1 + std::ranges::count(text_.substr(0, byte - 1), '\n')));
  }

 private:
  struct Container {
    Entry entry;
    std::optional<std::string> key;  ///< Of the member being read. A list has none.
  };

  bool open() {
    check_depth(static_cast<int>(open_.size()));
    open_.emplace_back();
    return true;
  }

  bool close() {
    Entry entry = std::move(open_.back().entry);
    open_.pop_back();
    return add(std::move(entry));
  }

  bool add(Entry value) {
    spend(budget_);
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto& [entry, name] = open_.back(); name) {
      add_member(entry, *name, std::move(value));
    } else {
      add_element(entry, std::move(value));
    }
    return true;
  }

  std::string_view text_;
  std::vector<Container> open_;
  Entry root_;
  int budget_ = max_values;
};

Entry from_storage(const cv::FileNode& node, int& budget) {
  spend(budget);
  if (node.isInt() || node.isReal()) return {.numbers = {node.real()}};
  if (node.isString()) return scalar_entry(node.string());
  Entry entry;
  if (!node.isMap() && !node.isSeq()) return entry;
  for (const cv::FileNode& item : node) {
    if (node.isMap()) {
      add_member(entry, item.name(), from_storage(item, budget));
    } else {
      add_element(entry, from_storage(item, budget));
    }
  }
  return entry;
}

/// OpenCV's dialect has the header `%YAML:1.0`, and allows tabs and `key:value`.
std::string standard_yaml(std::string_view text) {
  std::string yaml;
  for (const std::string_view original : split_lines(text)) {
    std::string line(original.starts_with('%') ? "" : original);
    std::ranges::replace(line, '\t', ' ');
    const std::size_t key = line.find_first_not_of(' '), colon = line.find_first_of(": \"'[{#", key);
    if (colon != std::string::npos && colon > key && line[colon] == ':') line.insert(colon + 1, " ");
    yaml += line + '\n';
  }
  return yaml;
}

/// cv::FileStorage recurses without limit, and reads past the end of a file that stops inside a tag.
/// To it, a NUL byte is such an end.
void check_xml_outline(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw Invalid("is not valid XML: it has a NUL byte");
  int depth = 0;
  for (std::size_t open = text.find('<'); open != std::string_view::npos; open = text.find('<', open)) {
    const bool comment = text.substr(open, 4) == "<!--";
    const std::size_t close = text.find(comment ? "-->" : ">", open);
    if (close == std::string_view::npos) throw Invalid("is not valid XML: it ends inside a tag");
    if (!comment && text[open + 1] != '?') depth += text[open + 1] == '/' ? -1 : 1;
    check_depth(std::abs(depth));
    open = close;
  }
  if (depth != 0 || text.find("</opencv_storage>") == std::string_view::npos) {
    throw Invalid("is cut short, or is XML that OpenCV did not write");
  }
}

}  // namespace

const Entry* Entry::find(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view wanted : keys) {
    const auto found = std::ranges::find(children, wanted, &Entry::key);
    if (found != children.end()) return &*found;
  }
  return nullptr;
}

std::string simplified(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c >= 'A' && c <= 'Z') result += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) result += c;
  }
  return result;
}

void check_length(std::string_view text) {
  int marks = 0, budget = max_values;
  char previous = 0;
  for (const char c : text) {
    const bool is_mark = std::string_view("\r\n,:[]{}<&*!?|'\"").find(c) != std::string_view::npos ||
                         (previous == '-' && (c == ' ' || c == '\t'));
    if (is_mark && ++marks > max_marks)
      throw Invalid("has over 500,000 lines and punctuation marks, too many for a calibration");
    if ((c == ' ' || c == '\t' || c == ';') && previous > ' ') spend(budget);
    previous = c;
  }
}

Entry parse_yaml(std::string_view text) {
  int budget = max_values;
  try {
    return from_yaml(YAML::Load(standard_yaml(text)), 0, budget);
  } catch (const YAML::Exception& error) {
    throw Invalid(fmt::format("is not valid YAML at line {}: {}", error.mark.line + 1, printable(error.msg)));
  }
}

Entry parse_json(std::string_view text) {
  JsonEvents events(text);
  nlohmann::json::sax_parse(text, &events, nlohmann::json::input_format_t::json, true, true);
  return std::move(events).root();
}

Entry parse_xml(std::string_view text) {
  check_xml_outline(text);
  std::string xml = text.starts_with("<?xml") ? "" : "<?xml version=\"1.0\"?>";
  for (const std::string_view line : split_lines(text)) xml.append(line) += '\n';
  try {
    const cv::FileStorage storage(xml, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    int budget = max_values;
    return from_storage(storage.root(), budget);
  } catch (const Invalid&) {
    throw;
  } catch (const std::exception&) {
    throw Invalid("is not valid OpenCV XML");
  }
}

}  // namespace lktrack::io::calibration
