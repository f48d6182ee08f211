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

void check_depth(int depth) {
  if (depth > max_depth) throw Invalid("is nested too deeply to be a calibration");
}

Entry scalar_entry(std::string_view text) {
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
  member.key = simplified(key);
  if (member.key == "data") map.numbers = member.numbers;
  map.children.push_back(std::move(member));
}

/// `budget` counts nodes down: aliases can make a short document endless.
Entry from_yaml(const YAML::Node& node, int depth, int& budget) {
  check_depth(depth);
  if (--budget < 0) throw Invalid("has too many values to be a calibration");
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

Entry from_json(const nlohmann::ordered_json& node) {
  if (node.is_number()) return {.numbers = {node.get<double>()}};
  if (node.is_boolean()) return {.text = node.get<bool>() ? "true" : "false"};
  if (node.is_string()) return scalar_entry(node.get<std::string>());
  Entry entry;
  for (auto item = node.begin(); item != node.end(); ++item) {
    if (node.is_object()) {
      add_member(entry, item.key(), from_json(*item));
    } else {
      add_element(entry, from_json(*item));
    }
  }
  return entry;
}

Entry from_storage(const cv::FileNode& node) {
  if (node.isInt() || node.isReal()) return {.numbers = {node.real()}};
  if (node.isString()) return scalar_entry(node.string());
  Entry entry;
  if (!node.isMap() && !node.isSeq()) return entry;
  for (const cv::FileNode& item : node) {
    if (node.isMap()) {
      add_member(entry, item.name(), from_storage(item));
    } else {
      add_element(entry, from_storage(item));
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

Entry parse_yaml(std::string_view text) {
  int budget = 1'000'000;
  try {
    return from_yaml(YAML::Load(standard_yaml(text)), 0, budget);
  } catch (const YAML::Exception& error) {
    throw Invalid(fmt::format("is not valid YAML at line {}: {}", error.mark.line + 1, printable(error.msg)));
  }
}

Entry parse_json(std::string_view text) {
  const auto limit_depth = [](int depth, auto /*event*/, auto& /*parsed*/) {
    check_depth(depth);
    return true;
  };
  try {
    return from_json(nlohmann::ordered_json::parse(text, limit_depth, true, true));
  } catch (const nlohmann::json::parse_error& error) {
    throw Invalid(
        fmt::format("is not valid JSON at line {}", split_lines(text.substr(0, error.byte)).size()));
  } catch (const nlohmann::json::exception&) {
    throw Invalid("has a number that is out of range");
  }
}

Entry parse_xml(std::string_view text) {
  check_xml_outline(text);
  std::string xml = text.starts_with("<?xml") ? "" : "<?xml version=\"1.0\"?>";
  for (const std::string_view line : split_lines(text)) xml.append(line) += '\n';
  try {
    const cv::FileStorage storage(xml, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    return from_storage(storage.root());
  } catch (const std::exception&) {
    throw Invalid("is not valid OpenCV XML");
  }
}

}  // namespace lktrack::io::calibration
