#include "export/views.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <unordered_set>

#include "camera/rays.hpp"
#include "export/level.hpp"
#include "io/axes.hpp"

namespace lktrack::exports {
namespace {

/// Blur takes the energy out of the Laplacian.
double sharpness_of(const cv::Mat& picture) {
  cv::Mat gray, laplacian;
  cv::cvtColor(picture, gray, cv::COLOR_BGR2GRAY);
  cv::Laplacian(gray, laplacian, CV_16S, 3);
  return cv::norm(laplacian, cv::NORM_L2SQR);
}

std::optional<Vec2d> pixel_in_view(const Camera& lens, const View& view, const Vec2d& pixel) {
  if (!view.sphere_from_face) return transfer_pixel(lens, view.camera, pixel);
  const Vec3d ray = inverse_rotate_unit(*view.sphere_from_face, sphere_point(lens, pixel).bearing);
  return is_in_front(ray) ? std::optional(project(view.camera, ray)) : std::nullopt;
}

/// The observations that the solver would call inliers, one for each point.
std::vector<View::Feature> features_of(const Scene& scene, const FrameTracks& tracks, const View& view) {
  constexpr double largest_error = 2;
  const Camera lens = io::camera_at(scene.solution, *view.pose);
  const SE3d cam_from_world = inverse(view.world_from_camera());
  std::vector<View::Feature> features;
  std::unordered_set<std::size_t> taken;
  for (const Observation& seen : tracks.observations) {
    const std::optional<std::size_t> point = scene.point_of(seen.track_id);
    if (!point || scene.solution.landmarks[*point].segment != scene.segment) continue;
    const std::optional<Vec2d> pixel = pixel_in_view(lens, view, {seen.x, seen.y});
    const Vec3d in_camera = cam_from_world * scene.solution.landmarks[*point].position;
    if (!pixel || in_camera[2] <= 0) continue;
    const auto [x, y] = pixel->values;
    const double error = norm(project(view.camera, in_camera) - *pixel);
    const bool is_inside = x >= 0 && y >= 0 && x <= view.camera.width - 1 && y <= view.camera.height - 1;
    if (is_inside && error < largest_error && taken.insert(*point).second)
      features.push_back({*pixel, *point, error});
  }
  return features;
}

/// The motion in each of `count` equal stretches, if no step counts for more than one stretch. A jump, as at
/// a cut, has no frames in it to choose from.
double stretch_length(std::vector<double> steps, int count) {
  std::ranges::sort(steps);
  std::vector<double> sums(steps.size());
  std::partial_sum(steps.begin(), steps.end(), sums.begin());
  std::size_t longest = steps.size() - 1;
  for (; longest > 0 && count > 1 && steps[longest] > sums[longest] / count; --longest) --count;
  return sums[longest] / count;
}

}  // namespace

std::vector<int> split_by_motion(const Scene& scene, int count) {
  const std::vector<const FramePose*>& poses = scene.poses();
  const int frames = static_cast<int>(poses.size());
  const double depth = typical_depth(scene);
  std::vector<double> steps(frames);  // In radians of image motion.
  for (int i = 1; i < frames; ++i) {
    const SE3d &before = poses[i - 1]->world_from_camera, &after = poses[i]->world_from_camera;
    steps[i] = angle_between(before.rotation, after.rotation) +
               norm(after.translation - before.translation) / depth + 1e-9;
  }
  count = std::min(count, frames);
  const double length = std::max(stretch_length(steps, count), 1e-9);
  std::vector<int> stretches(frames);
  double travelled = 0;  // In stretches.
  for (int i = 1; i < frames; ++i) {
    travelled += std::min(steps[i] / length, 1.0);
    // No stretch is left empty.
    const int even = static_cast<int>(travelled);
    stretches[i] = std::min({std::max(even, count - (frames - i)), stretches[i - 1] + 1, count - 1});
  }
  return stretches;
}

ViewChooser::Step ViewChooser::add(const cv::Mat& picture) {
  const double sharpness = sharpness_of(picture);
  const int stretch = stretches_[poses_seen_++];
  const Step step{sharpness > best_sharpness_,
                  poses_seen_ == stretches_.size() || stretches_[poses_seen_] != stretch};
  best_sharpness_ = step.ends_stretch ? -1 : std::max(best_sharpness_, sharpness);
  return step;
}

void ViewExporter::begin(const Scene& scene) {
  chooser_ = {scene, is_spherical(scene.camera()) ? std::max(plan_.most_views / CubeFaces::count, 2)
                                                  : plan_.most_views};
}

void ViewExporter::add(const Scene& scene, const FrameTracks& tracks, const cv::Mat& picture) {
  if (scene.pose(tracks.frame) == nullptr) return;
  const ViewChooser::Step step = chooser_.add(picture);
  if (step.is_sharpest) {
    picture.copyTo(best_picture_);
    best_tracks_ = tracks;
  }
  // A frame that only an IMU has posed is dark or blurred, and sees no points.
  if (step.ends_stretch && !scene.pose(best_tracks_.frame)->is_carried) keep_sharpest(scene);
}

void ViewExporter::keep_sharpest(const Scene& scene) {
  const FramePose* pose = scene.pose(best_tracks_.frame);
  if (is_spherical(scene.camera())) return keep_faces(scene, *pose);
  const Camera lens = io::camera_at(scene.solution, *pose);
  View view{pose, inscribed_pinhole(lens), picture_name(pose->frame), {}};
  view.features = features_of(scene, best_tracks_, view);
  keep(view, undistorter_.undistort(best_picture_, lens, view.camera));
}

/// A face with hardly a point of the scene shows the sky, or what carries the camera. The last digit of a
/// picture's number is its face.
void ViewExporter::keep_faces(const Scene& scene, const FramePose& pose) {
  constexpr std::size_t share_of_fullest = 10;
  std::vector<View> views;
  std::size_t most = 0;
  for (int face = 0; face < CubeFaces::count; ++face) {
    View& view = views.emplace_back(View{&pose,
                                         CubeFaces::camera(scene.camera()),
                                         picture_name(10 * pose.frame + face),
                                         {},
                                         CubeFaces::sphere_from_face(face)});
    view.features = features_of(scene, best_tracks_, view);
    most = std::max(most, view.features.size());
  }
  for (int face = 0; face < CubeFaces::count; ++face) {
    if (share_of_fullest * views[face].features.size() >= most)
      keep(views[face], faces_.cut(best_picture_, scene.camera(), face));
  }
}

void ViewExporter::keep(View view, std::string jpeg) {
  jpeg = signed_picture(std::move(jpeg));
  if (file_holds(plan_.folder / "images" / view.name, jpeg)) ++unchanged_pictures_;
  folder_.write("images/" + view.name, jpeg);
  views_.push_back(std::move(view));
}

void ViewExporter::finish(const Scene& scene) {
  describe(scene, views_, folder_);
  folder_.commit();
  earlier_.pictures.remove();
  earlier_.outdated.remove();
  if (unchanged_pictures_ == 0 || unchanged_pictures_ < earlier_.pictures.size())
    earlier_.other_model.remove();
}

}  // namespace lktrack::exports
