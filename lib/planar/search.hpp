#pragma once

#include "planar/target.hpp"

namespace lktrack::planar {

/// Proposes poses where no prediction is near enough. Only an alignment can tell whether one is right.
class Search {
 public:
  Search(const Target& target, const View& key, const Lens& lens, const Options& options);

  /// The best shifts of a pose along the plane, by up to one and a half times its size, from the correlation
  /// of thumbnails. They survive blur, and on a repeating pattern they are the rival periods.
  std::vector<Homography> shifts(const View& view, const Homography& pose) const;

  /// Poses anywhere in the picture, from SIFT descriptors of the key frame and of the remembered view.
  std::vector<Homography> anywhere(const View& view);

  /// A later view, whose angle and light may be nearer to those in which the plane returns.
  void remember(const View& view, const Homography& pose);

 private:
  struct Features {
    std::vector<Point> points;
    cv::Mat descriptors;
  };

  /// A view with a known pose, whose features are found when a search first needs them.
  struct Reference {
    View view;
    Homography pose;
    std::optional<Features> features{};  ///< In the plane's coordinates.
  };

  Features describe(const View& view, const cv::Rect& region, int side) const;
  Features describe_plane(const Reference& reference) const;
  cv::Mat thumbnail(const View& view, const Homography& pose, cv::Size size) const;

  const Target& target_;
  const Lens& lens_;
  const Options& options_;
  std::vector<Reference> references_;
  cv::Mat key_thumbnail_;
};

}  // namespace lktrack::planar
