#pragma once

#include <optional>
#include <vector>

#include "core/frame.hpp"
#include "renderer/clip.hpp"
#include "renderer/stage.hpp"

namespace lktrack::render {

/// A point fixed to a surface.
struct SurfacePoint {
  Vec3d position;  ///< In the world; for a moving box, before it is moved.
  int box = -1;    ///< An index into World::boxes, or -1 for the room.
  int shot = 0;
};

/// Ray-casts a Clip, and answers what is true of it. The same clip always gives the same pixels.
class Renderer {
 public:
  explicit Renderer(Clip clip);

  const Clip& clip() const { return clip_; }
  int frames() const;
  double time(int frame) const { return frame / clip_.fps; }
  Camera camera(int frame) const;
  SE3d world_from_camera(int frame) const;

  /// The gray frame, with its index and time.
  Frame frame(int index);

  /// Rows of red, green and blue bytes.
  std::vector<std::uint8_t> rgb(int frame);

  /// Rows of 16-bit gray values, in which black is `low` and white is `high`.
  std::vector<std::uint16_t> gray16(int frame, int low, int high);

  /// The surface point that a pixel shows.
  SurfacePoint point_under(int frame, const Vec2d& pixel) const;

  /// Its pixel, even if it is hidden or outside the image. Empty behind the camera or in another shot.
  std::optional<Vec2d> pixel_of(int frame, const SurfacePoint& point) const;

  /// It is in the image, and nothing hides it.
  bool visible(int frame, const SurfacePoint& point) const;

 private:
  struct Moment {
    int shot;
    double seconds;  ///< From the shot's start.
  };

  Moment moment(int frame, double row) const;
  Moment moment_in(int shot, int frame, double row) const;
  int first_frame(int shot) const;
  double share_of(int shot, int frame) const;
  Vec2d unstretched(const Vec2d& pixel) const;
  Vec2d stretched(const Vec2d& pixel) const;
  void prepare_rays(const Camera& lens);
  void expose(int shot, int frame, double delay, std::vector<Colour>& sums);
  std::vector<Colour> gather_light(int frame, int samples, double open);

  template <class Store>
  void develop(int frame, Store store);

  Clip clip_;
  std::vector<Stage> stages_;
  std::vector<Vec3d>
      rays_;  ///< Unit vectors through the pixels, with one more column and row; 0 outside the lens.
  Camera rays_lens_;
};

}  // namespace lktrack::render
