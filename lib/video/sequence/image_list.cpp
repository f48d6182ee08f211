#include "video/sequence/image_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "video/source.hpp"

namespace lktrack::video {
namespace {

/// The number of each name, if they differ only in one number.
std::vector<std::int64_t> frame_numbers(const std::vector<std::string>& names) {
  const std::string first = lower_case(names.front());
  const std::string last = lower_case(names.back());
  auto start = static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  while (start > 0 && is_digit(first[start - 1])) --start;
  const NamePattern pattern{first.substr(0, start), first.substr(end_of_digits(first, start)), 0};
  std::vector<std::int64_t> numbers;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> number = pattern.match(lower_case(name));
    if (!number || (!numbers.empty() && *number <= numbers.back())) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// The step from one frame's number to the next, or 0 if the numbers are times or otherwise irregular.
std::int64_t number_step(const std::vector<std::int64_t>& numbers) {
  std::vector<std::int64_t> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) steps.push_back(numbers[i] - numbers[i - 1]);
  if (steps.empty()) return 0;
  const std::int64_t step = *std::ranges::min_element(steps);
  const bool usual = 2 * static_cast<std::size_t>(std::ranges::count(steps, step)) >= steps.size();
  return usual && std::ranges::all_of(steps, [&](std::int64_t one) { return one % step == 0; }) ? step : 0;
}

void number_frames(const std::vector<std::string>& names, ImageList& list) {
  const std::vector<std::int64_t> numbers = frame_numbers(names);
  const std::int64_t step = number_step(numbers);
  const auto count = static_cast<std::int64_t>(names.size());
  const std::int64_t missing = step == 0 ? 0 : (numbers.back() - numbers.front()) / step + 1 - count;
  // A leap in a camera's file numbers is a gap, but not thousands of missing frames.
  const bool keeps_numbers = missing > 0 && missing <= 10 * count + 100;
  for (std::int64_t i = 0; i < count; ++i) {
    list.files.emplace_back(names[i]);
    list.positions.push_back(keeps_numbers ? (numbers[i] - numbers.front()) / step : i);
  }
  if (missing == 0) return;
  std::size_t gap = 1;
  while (numbers[gap] - numbers[gap - 1] == step) ++gap;
  list.warnings.push_back(fmt::format(
      "a gap: {} missing, the first being number {} between {} and {}; {}",
      missing == 1 ? "1 image is" : fmt::format("{} images are", missing), numbers[gap - 1] + step,
      names[gap - 1], names[gap],
      keeps_numbers ? "later frames keep their numbers and times" : "the images are counted as they come"));
}

bool is_decimal_time(const std::string& name) {
  const std::size_t point = end_of_digits(name, 0);
  return point > 0 && point + 1 < name.size() && name[point] == '.' && is_digit(name[point + 1]);
}

/// Drops strays such as `thumbnail.jpg`, and all but one of several sequences.
void keep_main_family(std::vector<std::string>& names, std::vector<std::string>& warnings) {
  std::ranges::sort(names);  // A folder lists its files in no fixed order.
  // One sequence may mix formats, but 1.jpg beside 1.png makes two sequences.
  const auto stem = [](const std::string& name) { return name.substr(0, name.rfind('.')); };
  std::set<std::string> stems;
  for (const std::string& name : names) stems.insert(stem(name));
  std::map<std::string, std::vector<std::string>> families;
  for (const std::string& name : names)
    families[name_family(stems.size() == names.size() ? stem(name) : name)].push_back(name);
  const auto largest =
      std::ranges::max_element(families, {}, [](const auto& one) { return one.second.size(); });
  const std::size_t kept = largest->second.size();
  // Photographs with unrelated names are one clip.
  if (kept == names.size() || kept == 1 || 4 * kept < names.size()) return;
  const auto other = largest == families.begin() ? std::next(largest) : families.begin();
  warnings.push_back(
      fmt::format("other images beside the {} named like {}: ignoring {}, such as {}; a pattern such as "
                  "name%04d.png picks a "
                  "sequence",
                  kept, largest->second.front(), names.size() - kept, other->second.front()));
  names = largest->second;
}

}  // namespace

ImageList choose_sequence(std::vector<std::string> names, const std::string& pattern) {
  const std::optional<NamePattern> wanted = parse_name_pattern(pattern);
  std::erase_if(names, [&](const std::string& name) {
    return wanted ? !wanted->match(name) : name.starts_with('.') || !has_image_extension(name);
  });
  ImageList list;
  if (names.empty()) return list;
  keep_main_family(names, list.warnings);
  // Names such as 1305031102.15.png are times, whose fractions need not have equal lengths.
  if (std::ranges::all_of(names, is_decimal_time)) {
    std::ranges::sort(names, {},
                      [](const std::string& name) { return std::pair(end_of_digits(name, 0), name); });
  } else {
    std::ranges::sort(names, natural_less);
  }
  number_frames(names, list);
  return list;
}

std::optional<ImageList> list_images(const std::filesystem::path& input) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(input, error);
  if (input == "-") return {};
  if (fs::is_regular_file(status) && has_image_extension(input)) return ImageList{{input}, {0}, {}};
  // A file that exists is never a pattern, whatever its name.
  const bool is_pattern = !fs::exists(status) && parse_name_pattern(input.filename().string());
  if (!is_pattern && !fs::is_directory(status)) return {};

  const fs::path folder = is_pattern ? input.parent_path() : input;
  std::vector<std::string> names;
  fs::directory_iterator entry(folder.empty() ? "." : folder, error);
  for (std::error_code ignored; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (entry->is_regular_file(ignored)) names.push_back(entry->path().filename().string());
  }
  if (error) throw InputError(fmt::format("cannot open {}: {}", input.string(), error.message()));
  const bool has_videos =
      std::ranges::any_of(names, [](const auto& name) { return has_video_extension(name); });

  ImageList list = choose_sequence(std::move(names), is_pattern ? input.filename().string() : "");
  if (list.files.empty() && is_pattern) {
    throw InputError(
        fmt::format("cannot open {}: no file has that name or matches it as a pattern", input.string()));
  }
  if (list.files.empty()) {
    throw InputError(fmt::format("the folder {} has no images{}", input.string(),
                                 has_videos ? "; for a folder of videos use `lktrack batch`" : ""));
  }
  for (fs::path& file : list.files) file = folder / file;
  for (std::string& warning : list.warnings) warning = fmt::format("{} has {}", input.string(), warning);
  return list;
}

std::vector<std::filesystem::path> input_files(const std::filesystem::path& input) {
  try {
    if (std::optional<ImageList> list = list_images(input)) return std::move(list->files);
  } catch (const InputError&) {
    return {};
  }
  std::error_code error;
  if (input == "-" || !std::filesystem::is_regular_file(input, error)) return {};
  return {input};
}

}  // namespace lktrack::video
