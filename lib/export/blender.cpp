// blender_scene.py with its data filled in, and the undistorted frames beside it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/exporter.hpp"
#include "export/level.hpp"
#include "export/plate.hpp"
#include "export/undistort.hpp"
#include "io/axes.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

constexpr std::string_view blender_script =
#include "blender_scene.py.inc"
    ;

/// Percent-encoded, because a name's bytes need not be UTF-8 as the script's must.
std::string quoted_path(const std::filesystem::path& path) {
  std::string text;
  for (const char c : path.string()) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte > '~' || c == '%' ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  return text;
}

std::string blender_poses(const Scene& scene, const SE3d& upright_from_world) {
  std::string text;
  Quaterniond previous;
  for (const FramePose* pose : scene.poses()) {
    auto [q, t] = upright_from_world * pose->world_from_camera * io::flip_y_and_z;
    if (dot(q, previous) < 0) q = -q;  // Blender interpolates the four numbers as they are.
    previous = q;
    text += fmt::format("[{}, {:.9g}],\n", pose->frame,
                        fmt::join(std::array{t[0], t[1], t[2], q.w, q.x, q.y, q.z, pose->focal}, ", "));
  }
  return text;
}

std::string blender_points(const Scene& scene, const SE3d& upright_from_world) {
  std::string text;
  for (const std::size_t point : scene.points()) {
    const SolvedLandmark& landmark = scene.solution.landmarks[point];
    const Vec3d position = upright_from_world * landmark.position;
    const std::int64_t track = landmark.track_ids.at(0);
    text += fmt::format("[{:.8g}, {}, {}],\n", fmt::join(position.values, ", "),
                        fmt::join(scene.colour(point), ", "), track <= INT32_MAX ? track : -1);
  }
  return text;
}

class BlenderExporter final : public Exporter {
 public:
  BlenderExporter(const std::filesystem::path& path, bool overscan)
      : Exporter(path),
        overscan_(overscan),
        earlier_(find_earlier_backgrounds(path, blender_frames_folder(path))),
        script_(path),
        frames_(blender_frames_folder(path)),
        undistorter_(overscan ? Undistorter::Border::black : Undistorter::Border::repeated) {}

  std::string_view obstacle(const Scene& scene) const override {
    constexpr std::int64_t last_blender_frame = 1'048'574;
    if (scene.poses().empty() || scene.poses().back()->frame <= last_blender_frame) return scene.lacks_lens();
    return "Blender's frame numbers end at 1048574; lower --first-frame";
  }

  void begin(const Scene& scene) override {
    plate_ = plate_of(scene.solution, scene.segment.value_or(0), overscan_);
  }

  /// Lost frames inside the segment get a picture too, or the background would blink.
  void add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) override {
    if (tracks.frame < scene.poses().front()->frame || tracks.frame > scene.poses().back()->frame) return;
    if (const FramePose* pose = scene.pose(tracks.frame)) lens_ = io::camera_at(scene.solution, *pose);
    const Camera pinhole = overscan_ ? plate_.at(lens_.fx) : without_distortion(lens_);
    frames_.write(picture_name(tracks.frame),
                  signed_picture(undistorter_.undistort(picture, lens_, pinhole)));
  }

  void finish(const Scene& scene) override {
    const Camera& camera = overscan_ ? plate_.camera : scene.camera();
    const Levelling levelling = level_scene(scene);
    const auto first_picture =
        blender_frames_folder(path()).filename() / picture_name(scene.poses()[0]->frame);
    // JSON of numbers and strings is also Python, and the names in it stay text.
    std::string data = io::dump_json({{"width", camera.width},
                                      {"height", camera.height},
                                      {"cx", camera.cx},
                                      {"cy", camera.cy},
                                      {"pixel_aspect", camera.fy / camera.fx},
                                      {"fps", scene.clip.fps > 0 ? scene.clip.fps : 30},
                                      {"depth", typical_depth(scene)},
                                      {"levelled_by", levelling.found_floor ? "floor" : "camera"},
                                      {"first_picture", quoted_path(first_picture)}});
    data.pop_back();
    data += fmt::format(",\n\"poses\": [\n{}],\n\"points\": [\n{}]}}",
                        blender_poses(scene, levelling.upright_from_world),
                        blender_points(scene, levelling.upright_from_world));
    std::string script(blender_script);
    constexpr std::string_view film_back = "SENSOR_WIDTH = 36.0";
    if (overscan_)
      script.replace(script.find(film_back), film_back.size(),
                     fmt::format("SENSOR_WIDTH = {}", plate_.film_width));
    script_.write(script.replace(script.find("= {}") + 2, 2, data));
    frames_.commit();
    script_.commit();
    earlier_.remove();
  }

 private:
  bool overscan_;
  EarlierFiles earlier_;
  io::OutputFile script_;
  io::OutputFolder frames_;
  Plate plate_;
  Camera lens_;
  Undistorter undistorter_;
};

}  // namespace

std::unique_ptr<Exporter> make_blender_exporter(const std::filesystem::path& script, bool overscan) {
  return std::make_unique<BlenderExporter>(script, overscan);
}

}  // namespace lktrack::exports
