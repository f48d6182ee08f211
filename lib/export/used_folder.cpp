#include "export/used_folder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace lktrack::exports {
namespace fs = std::filesystem;
namespace {

using FrameSet = std::set<std::int64_t>;

constexpr std::string_view picture_prefix = "frame_";
/// A JPEG comment segment: its marker, its length and its text.
constexpr std::string_view picture_signature{"\xFF\xFE\x00\x09lktrack", 11};
/// A PNG text chunk: its length, its type, its keyword and text, and its checksum.
constexpr std::string_view mask_signature{"\0\0\0\x10tEXtSoftware\0lktrack\x8B\xEA\x6F\xAD", 28};

// How the models that lktrack writes begin.
constexpr std::string_view colmap_opening = "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then";
constexpr std::string_view nerfstudio_opening =
    "{\n \"camera_model\": \"OPENCV\",\n \"ply_file_path\": \"sparse_pc.ply\",";
constexpr std::string_view blender_opening =
    R"("""Builds the camera, background and points of a clip solved by lktrack.)";

/// Nothing for what is not a readable file.
std::string read_start(const fs::path& file, std::uintmax_t most = 256 << 20) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  std::string bytes(error ? 0 : std::min(size, most), '\0');
  if (!bytes.empty())
    std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

std::vector<fs::path> sorted_contents(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> paths(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::int64_t> number_at(std::string_view text, std::size_t start) {
  if (start > text.size()) return {};
  return parse_whole<std::int64_t>(text.substr(start, end_of_digits(text, start) - start));
}

/// The frames whose pictures a text or binary file names.
FrameSet frames_named_in(std::string_view bytes) {
  FrameSet frames;
  for (std::size_t at = 0; (at = bytes.find(picture_prefix, at)) != std::string_view::npos; ++at) {
    const std::optional<std::int64_t> frame = number_at(bytes, at + picture_prefix.size());
    if (frame && bytes.substr(at).starts_with(picture_name(*frame))) frames.insert(*frame);
  }
  return frames;
}

std::optional<std::int64_t> frame_of(const fs::path& file,
                                     std::string (*name_for)(std::int64_t) = picture_name) {
  const std::string name = file.filename().string();
  const std::optional<std::int64_t> frame = number_at(name, picture_prefix.size());
  return frame && name == name_for(*frame) ? frame : std::nullopt;
}

bool is_signed(const fs::path& file, std::string_view signature) {
  return read_start(file, 64).find(signature) != std::string::npos;
}

FrameSet signed_frames(const fs::path& folder, std::string (*name_for)(std::int64_t),
                       std::string_view signature) {
  FrameSet frames;
  for (const fs::path& file : sorted_contents(folder)) {
    if (const auto frame = frame_of(file, name_for); frame && is_signed(file, signature))
      frames.insert(*frame);
  }
  return frames;
}

[[noreturn]] void refuse_folder(const fs::path& folder, const fs::path& obstacle, std::string_view cause) {
  throw OutputError(fmt::format("cannot export to {}: {} {}; move it away, or choose another folder",
                                folder.string(), obstacle.string(), cause));
}

/// Version 0.1.0 did not sign its pictures, so those that its model lists count as well.
FrameSet exported_pictures(const fs::path& folder, const std::function<bool(std::int64_t)>& is_listed) {
  FrameSet frames;
  for (const fs::path& file : sorted_contents(folder)) {
    const std::optional<std::int64_t> frame = frame_of(file);
    if (!frame) continue;
    if (!is_listed(*frame) && !is_signed(file, picture_signature))
      refuse_folder(folder, file, "is named as an exported picture is, but is not part of an earlier export");
    frames.insert(*frame);
  }
  return frames;
}

FrameSet frames_in_own_model(const fs::path& file, std::string_view opening) {
  return read_start(file, opening.size()) == opening ? frames_named_in(read_start(file)) : FrameSet{};
}

/// Refuses what others made from the old pictures: it would be wrong without them, and is not ours to remove.
void refuse_dependants(const DatasetPlan& plan, const FrameSet& pictures, bool owns_colmap,
                       bool owns_transforms) {
  const auto refuse_if_dependent = [&](const fs::path& model) {
    if (std::ranges::any_of(frames_named_in(read_start(model)),
                            [&](auto frame) { return pictures.contains(frame); }))
      refuse_folder(plan.folder, model,
                    "was not written by lktrack, and needs the pictures that would be replaced");
  };
  if (!plan.has_colmap && !owns_colmap) {
    for (const char* name : {"images.txt", "images.bin"})
      refuse_if_dependent(plan.folder / "sparse/0" / name);
  }
  for (const fs::path& path : sorted_contents(plan.folder)) {
    const std::string name = path.filename().string();
    if (name.starts_with("transforms") && name.ends_with(".json") && name != plan.transforms &&
        !(owns_transforms && name == "transforms.json"))
      refuse_if_dependent(path);
    // Trainers keep smaller copies in images_2, images_4 and so on, and do not make them again.
    if (!name.starts_with("images_") || !number_at(name, name.find('_') + 1)) continue;
    for (fs::path copy : sorted_contents(path)) {
      if (pictures.contains(frame_of(copy.replace_extension(".jpg")).value_or(-1)))
        refuse_folder(plan.folder, path, "holds copies of the pictures that would be replaced");
    }
  }
}

std::optional<std::uint64_t> inode_of(const fs::path& file) {
  struct stat status {};
  if (lstat(file.c_str(), &status) != 0) return {};
  return status.st_ino;
}

}  // namespace

std::string picture_name(std::int64_t frame) {
  return fmt::format("{}{:06}.jpg", picture_prefix, frame);
}

std::string signed_picture(std::string jpeg) {
  constexpr std::size_t end_of_jfif_header = 20;
  jpeg.insert(end_of_jfif_header, picture_signature);
  return jpeg;
}

std::string mask_name(std::int64_t frame) {
  return picture_name(frame) + ".png";
}

std::string signed_mask(std::string png) {
  constexpr std::size_t end_of_png_header = 33;
  png.insert(end_of_png_header, mask_signature);
  return png;
}

void EarlierFiles::add(const fs::path& file) {
  if (const std::optional<std::uint64_t> inode = inode_of(file)) files_.emplace_back(file, *inode);
}

void EarlierFiles::remove() const {
  for (const auto& [file, inode] : files_) {
    if (inode_of(file) != inode) continue;
    std::error_code error;
    fs::remove(file, error);
    if (error)
      throw OutputError(fmt::format("cannot remove the outdated {}: {}", file.string(), error.message()));
    // Some trainers take any folder with a sparse/ in it for a COLMAP data set.
    for (fs::path folder = file.parent_path(); rmdir(folder.c_str()) == 0;) folder = folder.parent_path();
  }
}

EarlierDataset find_earlier_dataset(const DatasetPlan& plan) {
  const fs::path model = plan.folder / "sparse/0", transforms = plan.folder / "transforms.json";
  const FrameSet in_colmap = frames_in_own_model(model / "images.txt", colmap_opening);
  const FrameSet in_transforms = frames_in_own_model(transforms, nerfstudio_opening);
  const FrameSet in_planned = frames_in_own_model(plan.folder / plan.transforms, nerfstudio_opening);
  const FrameSet pictures = exported_pictures(plan.folder / "images", [&](std::int64_t frame) {
    return in_colmap.contains(frame) || in_transforms.contains(frame) || in_planned.contains(frame);
  });
  if (!pictures.empty()) refuse_dependants(plan, pictures, !in_colmap.empty(), !in_transforms.empty());

  EarlierDataset earlier;
  for (const std::int64_t frame : pictures)
    earlier.pictures.add(plan.folder / "images" / picture_name(frame));
  std::vector<fs::path> mask_folders = sorted_contents(plan.folder);
  mask_folders.push_back(plan.folder);
  for (const fs::path& folder : mask_folders) {
    if (pictures.empty() || signed_frames(folder, mask_name, mask_signature) != pictures) continue;
    for (const std::int64_t frame : pictures) earlier.other_model.add(folder / mask_name(frame));
  }
  // COLMAP takes the poses from frames.bin if it is there, and trainers keep the points in points3D.ply.
  for (const char* name : {"rigs.bin", "rigs.txt", "frames.bin", "frames.txt", "points3D.ply"}) {
    if (plan.has_colmap || !in_colmap.empty())
      (plan.has_colmap ? earlier.outdated : earlier.other_model).add(model / name);
  }
  if (!plan.has_colmap && !in_colmap.empty()) {
    for (const std::string name : {"cameras", "images", "points3D"}) {
      for (const char* form : {".bin", ".txt"}) earlier.other_model.add(model / (name + form));
    }
  }
  if (!in_transforms.empty() && plan.transforms.empty()) {
    earlier.other_model.add(transforms);
    earlier.other_model.add(plan.folder / "sparse_pc.ply");
  } else if (!in_transforms.empty() && plan.transforms != transforms.filename()) {
    earlier.outdated.add(transforms);  // Its points are replaced.
  }
  return earlier;
}

EarlierFiles find_earlier_backgrounds(const fs::path& script, const fs::path& folder) {
  const std::string text = read_start(script);
  std::int64_t first = 0, last = -1;
  if (const std::size_t poses = text.find("\n\"poses\": [\n");
      text.starts_with(blender_opening) && poses != std::string::npos) {
    first = number_at(text, text.find("\n[", poses) + 2).value_or(0);
    last = number_at(text, text.rfind("\n[", text.find("\n\"points\"", poses)) + 2).value_or(-1);
  }
  EarlierFiles earlier;
  for (const std::int64_t frame :
       exported_pictures(folder, [&](std::int64_t n) { return n >= first && n <= last; }))
    earlier.add(folder / picture_name(frame));
  return earlier;
}

EarlierFiles find_earlier_masks(const fs::path& folder) {
  EarlierFiles earlier;
  for (const fs::path& file : sorted_contents(folder)) {
    if (!frame_of(file, mask_name)) continue;
    if (!is_signed(file, mask_signature))
      refuse_folder(folder, file, "is named as an exported mask is, but is not part of an earlier export");
    earlier.add(file);
  }
  // nerfstudio reads smaller copies from masks_2, masks_4 and so on.
  for (const char* name : {"masks_2", "masks_4", "masks_8"}) {
    const fs::path copies = (folder / ".." / name).lexically_normal();
    for (const fs::path& copy : sorted_contents(copies)) {
      if (frame_of(copy, mask_name) && inode_of(folder / copy.filename()))
        refuse_folder(folder, copies, "holds copies of the masks that would be replaced");
    }
  }
  return earlier;
}

void require_masks_to_fit(const fs::path& folder, const std::vector<std::int64_t>& frames) {
  const fs::path images = (folder / "../images").lexically_normal();
  const FrameSet pictures = signed_frames(images, picture_name, picture_signature);
  if (pictures.empty() || std::ranges::equal(pictures, frames)) return;
  throw OutputError(
      fmt::format("cannot write {}: the pictures in {} are of other frames; export both in one job, or "
                  "choose another folder",
                  folder.string(), images.string()));
}

bool file_holds(const fs::path& file, std::string_view bytes) {
  return read_start(file, bytes.size() + 1) == bytes;
}

}  // namespace lktrack::exports
