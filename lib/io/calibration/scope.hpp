#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "io/calibration/document.hpp"

namespace lktrack::io::calibration {

using Keys = std::initializer_list<std::string_view>;

inline bool mentions(std::string_view text, Keys words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

inline bool is_one_of(std::string_view text, Keys words) {
  return std::ranges::find(words, text) != words.end();
}

/// The map that holds a camera's focal length, and the maps around it.
struct Scope {
  const Entry& entry;
  const Scope* outer = nullptr;

  /// ORB-SLAM writes `Camera.fx` or `Camera1.fx` for `fx`.
  const Entry* find(Keys keys) const {
    for (const std::string_view key : keys) {
      const std::string plain(key);
      if (const Entry* found = entry.find({key, "camera1" + plain, "camera" + plain})) return found;
    }
    return outer != nullptr ? outer->find(keys) : nullptr;
  }

  std::optional<double> number(Keys keys) const {
    const Entry* found = find(keys);
    if (found == nullptr) return {};
    if (found->numbers.size() != 1)
      throw Invalid(fmt::format("has a value for `{}` that is not a number", found->key));
    return found->numbers[0];
  }

  std::string text(Keys keys) const {
    const Entry* found = find(keys);
    return found != nullptr ? found->text : "";
  }

  bool is_ticked(Keys keys) const {
    const Entry* found = find(keys);
    return found != nullptr &&
           (is_one_of(found->text, {"true", "yes"}) || found->numbers == std::vector<double>{1});
  }

  // The programs whose conventions differ from OpenCV's.
  bool is_gyroflow() const { return entry.key == "fisheyeparams"; }
  bool is_nerfstudio() const { return entry.find({"flx"}) != nullptr; }
  bool is_basalt() const { return entry.key == "value0" || (outer != nullptr && outer->is_basalt()); }
};

}  // namespace lktrack::io::calibration
