#pragma once

#include "export/exporter.hpp"
#include "export/plate.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {

/// A segment's animated camera and its points, in the terms that 3D programs and compositors share.
struct Matchmove {
  struct Key {
    std::int64_t frame = 0;
    SE3d world_from_camera;  ///< The camera has OpenGL's axes. Neighbouring quaternions have one sign.
    double focal = 0;        ///< fx in pixels.
  };
  struct Point {
    Vec3d position;
    Vec3d normal;
    Vec3d colour;  ///< Linear red, green and blue, from 0 to 1.
    std::int64_t track = 0;
    double parallax_deg = 0;
  };

  std::string name;  ///< The clip's, as readable_name() gives it.
  Plate plate;
  double fps = 0;
  std::int64_t first_tracked_frame = 0,
               last_tracked_frame = 0;  ///< Of the job, which may have other segments.
  UpAxis up = UpAxis::y;
  double depth = 0;       ///< The scene's typical depth.
  std::vector<Key> keys;  ///< One for each solved frame, and at least one.
  std::vector<Point> points;

  bool zooms() const;
  double pixel_aspect() const { return plate.camera.fy / plate.camera.fx; }
  double millimetres(double focal) const { return focal * plate.film_width / plate.camera.width; }
  double film_height() const { return millimetres(plate.camera.height / pixel_aspect()); }
  /// The clipping planes leave room for whatever is added to the scene.
  double near_plane() const { return depth / 100; }
  double far_plane() const { return depth * 1000; }
  /// The turn about x that makes y the up axis.
  double degrees_to_y_up() const { return up == UpAxis::y ? 0 : up == UpAxis::z ? -90 : 180; }
  Quaterniond y_up_from_world() const {
    return from_rotation_vector(Vec3d{to_radians(degrees_to_y_up()), 0, 0});
  }
};

/// A world that the user chose keeps its numbers. Any other is levelled, with y up. The scene must have
/// poses.
Matchmove make_matchmove(const Scene& scene, bool overscan);

/// An export that is one file, written from a Matchmove.
class MatchmoveExporter : public Exporter {
 public:
  MatchmoveExporter(const std::filesystem::path& path, bool overscan)
      : Exporter(path), overscan_(overscan), file_(path) {}

  std::string_view obstacle(const Scene& scene) const final;
  std::vector<std::string> caveats(const Scene& scene) const final;
  void finish(const Scene& scene) final;

 private:
  virtual std::string_view format_obstacle(const Matchmove&) const { return {}; }
  virtual std::vector<std::string> format_caveats(const Matchmove&) const { return {}; }
  virtual std::string format(const Matchmove&) const = 0;

  bool overscan_;
  io::OutputFile file_;
};

}  // namespace lktrack::exports
