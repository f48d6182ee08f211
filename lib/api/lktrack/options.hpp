#pragma once

// The options of a job, under the names that the command line gives them.

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace lktrack {

/// An option's value, held as the text that the command line would take. A flag is true or false.
struct OptionValue {
  OptionValue(std::string value) : text(std::move(value)) {}
  OptionValue(std::string_view value) : text(value) {}
  OptionValue(const char* value) : text(value) {}
  OptionValue(const std::filesystem::path& value) : text(value.string()) {}
  OptionValue(bool value) : text(value ? "true" : "false") {}
  OptionValue(double value);
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  OptionValue(Integer value) : text(std::to_string(value)) {}

  std::string text;
};

/// Names have no leading dashes, and may have `_` for `-`. The job that gets them checks them.
class Options {
 public:
  struct Entry {
    std::string name;
    OptionValue value;
  };

  Options() = default;
  Options(std::initializer_list<Entry> entries) : entries_(entries) {}

  /// Of an option that is set twice the last value counts, unless it is repeatable, as `export` is.
  Options& set(std::string name, OptionValue value) {
    entries_.push_back({std::move(name), std::move(value)});
    return *this;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

/// The function or class that runs a job.
enum class JobType : std::uint8_t { track, stream, solve };

struct OptionInfo {
  std::string name;
  std::string group;
  std::string value;  ///< What the help calls the value, such as `PX`. It is empty for a flag.
  std::string help;
  std::string default_json;  ///< The default as JSON; `null` if there is none.
  bool is_repeatable = false;
};

/// The options that a job of this type takes, in the order of --help.
std::vector<OptionInfo> list_options(JobType type);

}  // namespace lktrack
#pragma GCC visibility pop
