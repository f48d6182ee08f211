#include <fmt/format.h>

#include <algorithm>

#include "batch_list.hpp"
#include "console.hpp"
#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/table_reader.hpp"
#include "options/schema.hpp"
#include "video/source.hpp"

namespace lktrack::app {
namespace {

constexpr std::array<std::string_view, 5> manifest_input_names = {"input", "video", "clip", "path", "file"};

struct ManifestColumns {
  io::TableReader::Column input = 0;
  std::optional<io::TableReader::Column> name, options;
  std::vector<std::pair<io::TableReader::Column, const Option*>> settings;
};

ManifestColumns find_manifest_columns(const io::TableReader& table, const std::vector<OptionGroup>& groups,
                                      const std::filesystem::path& path) {
  const auto input =
      std::ranges::find_if(manifest_input_names, [&](auto name) { return table.find(name).has_value(); });
  ManifestColumns columns{table.column(*input), table.find("name"), table.find("options"), {}};
  std::vector<std::optional<io::TableReader::Column>> used = {columns.input, columns.name, columns.options};
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      auto column = table.find(option.name);
      if (!column && option.name == "camera") column = table.find("calibration");
      if (column) columns.settings.emplace_back(*column, &option);
      used.push_back(column);
    }
  }
  for (io::TableReader::Column column = 0; column < table.width(); ++column) {
    if (table.names()[column].empty() || std::ranges::count(used, std::optional(column)) > 0) continue;
    log_warning(fmt::format("{}: the column '{}' is not an option, and is ignored", path.string(),
                            table.names()[column]));
  }
  return columns;
}

bool is_ticked(const io::TableReader& table, io::TableReader::Column column) {
  constexpr std::array<std::string_view, 10> words = {"yes", "true",  "1", "x", "y",
                                                      "no",  "false", "0", "-", "n"};
  const auto index = from_name<int>(words, lower_case(table.text(column)));
  if (!index) table.fail(column, "is neither yes nor no");
  return *index < 5;
}

bool is_calibration(const Setting& setting) {
  return setting.name == "camera" || setting.name == "focal" || setting.name == "fov" ||
         setting.name == "focal-mm";
}

/// Lays a row over the settings of the whole batch.
void read_manifest_row(io::TableReader& table, const ManifestColumns& columns,
                       const std::vector<OptionGroup>& groups, const std::filesystem::path& folder,
                       std::vector<Setting>& settings) {
  std::vector<Setting> own;
  for (const auto& [column, option] : columns.settings) {
    if (!table.has(column)) continue;
    Setting setting{option->name, std::string(table.text(column))};
    if (option->kind == Option::Kind::flag) {
      std::erase_if(settings, [&](const Setting& other) { return other.name == setting.name; });
      if (is_ticked(table, column)) own.push_back({setting.name, ""});
      continue;
    }
    if (option->kind == Option::Kind::number && setting.value != "auto" && !setting.value.ends_with('%')) {
      setting.value = fmt::format("{}", table.number(column));
    }
    own.push_back(setting);
  }
  try {
    if (columns.options) {
      std::ranges::copy(parse_settings(groups, std::string(table.text(*columns.options))),
                        std::back_inserter(own));
    }
    apply_settings(groups, own);
  } catch (const UsageError& error) {
    table.fail(error.what());
  }
  if (std::ranges::any_of(own, is_calibration)) {
    std::erase_if(settings, is_calibration);
    if (std::ranges::count(own, "focal-mm", &Setting::name) == 0) {
      std::erase_if(settings, [](const Setting& setting) { return setting.name == "sensor-width"; });
    }
  }
  for (Setting& setting : own) {
    const Option& option = *find_option(groups, setting.name);
    const bool is_auto = option.value.ends_with("|auto") && lower_case(setting.value) == "auto";
    if (option.kind == Option::Kind::input && !is_auto) setting.value = folder / setting.value;
    settings.push_back(setting);
  }
}

/// A line that starts with # is a row if it names a clip by that very name, such as `#1 take.mp4`. One that
/// may be a row or a row that was commented out is a comment, and the user is told.
bool is_row_with_hash(const io::TableReader& table, const ManifestColumns& columns,
                      const std::filesystem::path& path) {
  const auto is_there = [&](std::string_view name) {
    std::error_code ignored;
    const std::filesystem::path input = path.parent_path() / name;
    return !name.empty() && (exists(input, ignored) || !video::input_files(input).empty());
  };
  const std::string_view input = table.text(columns.input);
  if (columns.input == 0 && is_there(input)) return true;
  const bool is_remark = table.text(0).starts_with("# ") || (columns.input == 0 && is_there(input.substr(1)));
  if (!is_remark && (has_video_extension(input) || has_image_extension(input) || is_there(input))) {
    log_warning(fmt::format(
        "{}, line {}: {} is left out, as its line starts with # and is taken for a comment; {}",
        path.string(), table.line_number(), input,
        columns.input == 0 ? "no file has that name" : "to keep it, put the first value in quotes"));
  }
  return false;
}

}  // namespace

std::vector<BatchClip> read_manifest(const std::filesystem::path& path, const std::vector<Setting>& settings,
                                     options::JobKind kind) {
  std::vector<io::TableReader::Names> headers(manifest_input_names.size());
  std::ranges::transform(manifest_input_names, headers.begin(),
                         [](auto name) { return io::TableReader::Names{name}; });
  io::TableReader table(path, headers);
  options::JobOptions scratch(kind);
  const std::vector<OptionGroup> groups = options::schema(scratch);
  const ManifestColumns columns = find_manifest_columns(table, groups, path);
  table.judge_comments([&] { return is_row_with_hash(table, columns, path); });
  std::vector<BatchClip> clips;
  while (table.next()) {
    if (!table.has(columns.input)) table.fail(columns.input, "is missing");
    BatchClip clip{path.parent_path() / table.text(columns.input), "", settings, std::nullopt};
    if (columns.name) clip.name = table.text(*columns.name);
    if (clip.name.find('/') != std::string::npos) table.fail(table.column("name"), "must not have a / in it");
    try {
      read_manifest_row(table, columns, groups, path.parent_path(), clip.settings);
    } catch (const InputError&) {
      clip.flaw = pipeline::current_failure();
    }
    clips.push_back(std::move(clip));
  }
  return clips;
}

}  // namespace lktrack::app
