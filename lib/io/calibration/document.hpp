#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lktrack::io::calibration {

/// What is wrong with a calibration, to follow the file's name in a message.
struct Invalid : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A YAML, JSON or XML document, reduced to what calibrations need of it.
struct Entry {
  std::string key{};   ///< As `simplified` leaves it.
  std::string text{};  ///< A scalar that is not a number, also simplified.
  /// A number, nested lists of them row by row, or the `data` of an OpenCV or ROS matrix. NaN marks an
  /// element that is not a number.
  std::vector<double> numbers{};
  std::vector<Entry> children{};

  /// The child with the earliest of these keys, or null.
  const Entry* find(std::initializer_list<std::string_view> keys) const;
};

/// Lower-case letters and digits only, so that `Camera_Matrix` and `cameraMatrix` are one key.
std::string simplified(std::string_view text);

/// Throws Invalid for a text with so many words, lines or punctuation marks that parsing it as YAML, at some
/// hundred bytes for each, would be slow. JSON needs no such check.
void check_length(std::string_view text);

// Each throws Invalid.
Entry parse_yaml(std::string_view text);
Entry parse_json(std::string_view text);
Entry parse_xml(std::string_view text);

}  // namespace lktrack::io::calibration
