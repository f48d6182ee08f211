#include "export/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "export/exporter.hpp"
#include "export/geojson.hpp"
#include "export/plate.hpp"

namespace lktrack::exports {
namespace {

std::filesystem::path transforms_file(const std::filesystem::path& path) {
  return extension_of(path) == ".json" ? path : path / "transforms.json";
}

std::filesystem::path dataset_folder(const ExportFile& file) {
  if (file.kind == ExportKind::colmap) return file.path;
  const std::filesystem::path transforms = transforms_file(file.path);
  return transforms.has_parent_path() ? transforms.parent_path() : ".";
}

/// Without links, so that `..` leads where it seems to. A path that cannot be read fails when it is opened.
std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreadable);
}

/// A colmap and a nerfstudio export may share a folder.
DatasetPlan plan_dataset(const ExportFile& file, const ExportOptions& options) {
  DatasetPlan plan{.folder = dataset_folder(file), .most_views = options.frames};
  for (const ExportFile& other : options.files) {
    if (other.kind == ExportKind::masks)
      plan.masks = resolved(other.path).lexically_relative(resolved(plan.folder));
    if (dataset_folder(other) / "images" != plan.folder / "images") continue;
    if (other.kind == ExportKind::colmap) plan.has_colmap = true;
    if (other.kind == ExportKind::nerfstudio) plan.transforms = transforms_file(other.path).filename();
  }
  return plan;
}

std::unique_ptr<Exporter> make_exporter(const ExportFile& file, const ExportOptions& options) {
  switch (file.kind) {
    case ExportKind::colmap:
      return make_colmap_exporter(plan_dataset(file, options));
    case ExportKind::nerfstudio:
      return make_nerfstudio_exporter(transforms_file(file.path), plan_dataset(file, options));
    case ExportKind::blender:
      return make_blender_exporter(file.path, options.overscan);
    case ExportKind::stmap:
      return make_stmap_exporter(file.path, options.overscan);
    case ExportKind::usd:
      return make_usd_exporter(file.path, options.overscan);
    case ExportKind::gltf:
      return make_gltf_exporter(file.path, options.overscan);
    case ExportKind::ae:
      return make_after_effects_exporter(file.path, options.overscan);
    case ExportKind::nuke:
      return make_nuke_exporter(file.path, options.overscan);
    case ExportKind::masks:
      return make_mask_exporter(file.path, options.frames);
    case ExportKind::geojson:
      return make_geojson_exporter(file.path);
    case ExportKind::ply:
      break;
  }
  return make_ply_exporter(file.path);
}

bool needs_pictures(ExportKind kind) {
  return kind == ExportKind::colmap || kind == ExportKind::nerfstudio || kind == ExportKind::blender ||
         kind == ExportKind::masks;
}

void require_pictures(const ReopenClip& reopen, std::string_view option) {
  if (reopen) return;
  throw UsageError(
      fmt::format("{} reads the video a second time, so the input must be a file or a folder of images; "
                  "solve takes it as --video",
                  option));
}

}  // namespace

Exports::Exports(const ExportOptions& options, ReopenClip reopen)
    : options_(options), reopen_(std::move(reopen)) {
  for (const ExportFile& file : options.files) {
    if (needs_pictures(file.kind)) {
      require_pictures(reopen_, fmt::format("--export {}", name_of(export_kind_names, file.kind)));
    }
    if (file.kind != ExportKind::masks) exporters_.push_back(make_exporter(file, options));
  }
  if (!options.overlay.empty()) {
    require_pictures(reopen_, "--overlay");
    exporters_.push_back(make_overlay_exporter(options.overlay, options.trail_colour));
  }
  if (!options.report.empty()) exporters_.push_back(make_report_exporter(options.report));
  // Masks finish last, so that they are held against the images that this job leaves beside them.
  for (const ExportFile& file : options.files) {
    if (file.kind == ExportKind::masks) exporters_.push_back(make_exporter(file, options));
  }
}

Exports::~Exports() = default;

void Exports::warn(const ExportSource& source, std::vector<std::string>& warnings) const {
  if (!source.segment) return;
  const auto add_new = [&](const std::vector<std::string>& found) {
    for (const std::string& warning : found) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  };
  add_new(plate_warnings(source.solution, *source.segment, options_));
  const Scene scene(source);
  for (const auto& exporter : exporters_) {
    if (exporter->obstacle(scene).empty()) add_new(exporter->caveats(scene));
  }
}

void Exports::write(const ExportSource& source, std::vector<std::filesystem::path>& written,
                    const std::function<bool(std::int64_t)>& proceed) {
  Scene scene(source);
  std::string refusals;
  std::erase_if(exporters_, [&](const std::unique_ptr<Exporter>& exporter) {
    const std::string_view obstacle = exporter->obstacle(scene);
    if (obstacle.empty()) return false;
    refusals += fmt::format("{}cannot write {}: {}", refusals.empty() ? "" : "; ", exporter->path().string(),
                            obstacle);
    return true;
  });
  for (const auto& exporter : exporters_) exporter->begin(scene);
  if (!replay(scene, proceed)) return;
  for (const auto& exporter : exporters_) {
    exporter->finish(scene);
    written.push_back(exporter->path());
  }
  if (!refusals.empty()) throw OutputError(refusals);
}

bool Exports::replay(Scene& scene, const std::function<bool(std::int64_t)>& proceed) {
  std::optional<video::Source> clip;
  if (reopen_ && std::ranges::any_of(exporters_, &Exporter::looks_at_pictures)) clip = reopen_();
  tracks_.rewind();
  std::int64_t done = 0;
  while (const std::optional<FrameTracks> tracks = tracks_.next()) {
    if (!proceed(done++)) return false;
    std::optional<video::ColourFrame> frame;
    cv::Mat picture;
    if (clip) {
      frame = clip->read_colour([&](std::int64_t index) { return index >= tracks->frame; });
      if (!frame || frame->index != tracks->frame || frame->width != scene.clip.width ||
          frame->height != scene.clip.height) {
        throw InputError(
            fmt::format("{} has changed at frame {} since it was tracked", scene.name, tracks->frame));
      }
      picture = cv::Mat(frame->height, frame->width, CV_8UC3, frame->bgr.data());
    }
    scene.observe(*tracks, frame ? &*frame : nullptr);
    for (const auto& exporter : exporters_) exporter->add(scene, *tracks, picture);
  }
  return true;
}

std::vector<std::filesystem::path> export_paths(const std::vector<ExportFile>& files) {
  std::vector<std::filesystem::path> paths;
  for (const auto& [kind, path] : files) {
    if (kind == ExportKind::colmap) {
      paths.push_back(path / "images");
    } else if (kind == ExportKind::nerfstudio) {
      // It may share its pictures with a colmap export, which chooses the same ones.
      const std::filesystem::path pictures = transforms_file(path).parent_path() / "images";
      const bool is_shared = std::ranges::any_of(files, [&](const ExportFile& other) {
        return other.kind == ExportKind::colmap && other.path / "images" == pictures;
      });
      paths.insert(paths.end(), {transforms_file(path), is_shared ? "" : pictures});
    } else if (kind == ExportKind::stmap) {
      std::ranges::copy(stmap_files(path), std::back_inserter(paths));
    } else {
      paths.insert(paths.end(), {path, kind == ExportKind::blender ? blender_frames_folder(path) : ""});
    }
  }
  return paths;
}

}  // namespace lktrack::exports
