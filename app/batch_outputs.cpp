#include "batch_outputs.hpp"

#include <fstream>

#include "io/json.hpp"
#include "io/output_file.hpp"
#include "options/queries.hpp"

namespace lktrack::app {
namespace {

/// A note ends each name with a slash, which is the one printable character that a name cannot have.
void read_note(const std::filesystem::path& path, std::set<std::string>& names) {
  std::ifstream file(path);
  for (std::string name; std::getline(file, name, '/');) names.insert(name);
}

/// The results of version 0.1.0 have only their receipts.
void read_receipt_names(const std::filesystem::path& path, std::set<std::string>& names) {
  const io::Json receipt = io::Json::parse(std::ifstream(path), nullptr, false);
  if (!receipt.contains("sizes")) return;
  for (const auto& [name, size] : receipt.at("sizes").items()) names.insert(name.substr(0, name.find('/')));
}

}  // namespace

void note_outputs(const std::string& clip_name, const options::JobOptions& job,
                  const std::filesystem::path& out_dir) {
  const bool writes_video = job.kind == options::JobKind::stabilize || !job.output.exports.overlay.empty();
  if (job.output.exports.files.empty() && !writes_video) return;
  const std::filesystem::path note = out_dir / ("." + clip_name + ".outputs");
  std::set<std::string> names;
  read_note(note, names);
  for (const std::filesystem::path& file : options::files_written(job))
    names.insert(*file.lexically_relative(out_dir).begin());
  std::string text;
  for (const std::string& name : names) text += name + "/";
  io::write_file(note, text);
}

std::set<std::string> noted_outputs(const std::filesystem::path& folder) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (!file.filename().string().starts_with('.') || !is_regular_file(file, ignored)) continue;
    if (file.extension() == ".outputs") read_note(file, names);
    if (file.extension() == ".done") read_receipt_names(file, names);
  }
  return names;
}

}  // namespace lktrack::app
