#pragma once

#include "export/exporter.hpp"
#include "export/undistort.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {

/// One undistorted image of a data set for splatting.
struct View {
  struct Feature {
    Vec2d pixel;
    std::size_t point = 0;
    double error = 0;  ///< The distance to the point's projection.
  };

  const FramePose* pose = nullptr;
  Camera camera;
  std::string name;  ///< Within images/.
  std::vector<Feature> features;
  std::optional<Quaterniond> sphere_from_face{};  ///< Of a view that is cut from a 360° picture.

  SE3d world_from_camera() const {
    return sphere_from_face ? pose->world_from_camera * SE3d{*sphere_from_face, {}} : pose->world_from_camera;
  }
};

/// Splits a segment's frames into `count` stretches of equal motion, and gives each frame's stretch.
std::vector<int> split_by_motion(const Scene& scene, int count);

/// Finds the sharpest frame of each stretch of motion, as the clip passes.
class ViewChooser {
 public:
  struct Step {
    bool is_sharpest = false;   ///< Of its stretch so far.
    bool ends_stretch = false;  ///< The last frame that was the sharpest is chosen.
  };

  ViewChooser() = default;
  ViewChooser(const Scene& scene, int count) : stretches_(split_by_motion(scene, count)) {}

  /// Takes the picture of each of the scene's poses in turn.
  Step add(const cv::Mat& picture);

 private:
  std::vector<int> stretches_;
  std::size_t poses_seen_ = 0;
  double best_sharpness_ = -1;
};

/// The part that COLMAP and nerfstudio exports share: a folder whose images/ holds the sharpest frame of each
/// stretch of motion.
class ViewExporter : public Exporter {
 public:
  ViewExporter(const std::filesystem::path& path, DatasetPlan plan)
      : Exporter(path),
        plan_(std::move(plan)),
        earlier_(find_earlier_dataset(plan_)),
        folder_(plan_.folder) {}

  std::string_view obstacle(const Scene& scene) const final { return scene.lacks_points(); }
  void begin(const Scene& scene) final;
  void add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) final;
  void finish(const Scene& scene) final;

 protected:
  const DatasetPlan& plan() const { return plan_; }

 private:
  virtual void describe(const Scene& scene, const std::vector<View>& views, io::OutputFolder& folder) = 0;
  void keep_sharpest(const Scene& scene);
  void keep_faces(const Scene& scene, const FramePose& pose);
  void keep(View view, std::string jpeg);

  DatasetPlan plan_;
  EarlierDataset earlier_;
  std::size_t unchanged_pictures_ = 0;
  io::OutputFolder folder_;
  ViewChooser chooser_;
  cv::Mat best_picture_;
  FrameTracks best_tracks_;
  Undistorter undistorter_;
  CubeFaces faces_;
  std::vector<View> views_;
};

}  // namespace lktrack::exports
