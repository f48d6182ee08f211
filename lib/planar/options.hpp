#pragma once

namespace lktrack::planar {

/// A *sample* is the step of a patch's grid. *Evidence* counts the directions that agreeing patches fix:
/// two for a corner, one for an edge, and less where patches overlap.
struct Options {
  // The target
  double samples_across = 192;  ///< Of the finest level. More would cost time and fit compression's noise.
  double margin = 0.12;         ///< The surroundings that help, as a share of the plane's size.
  double margin_weight = 0.25;  ///< They may lie off the plane, so they must not outvote it.
  double min_contrast = 1.5;    ///< RMS gray levels. A fainter patch is mostly noise.
  double full_contrast = 6;     ///< From here on a patch counts in full.

  // Alignment
  double min_correlation = 0.6;  ///< Blur and glare leave this much, and other things rarely reach it.
  double min_tolerance = 0.6;    ///< Samples between a patch and the plane at which they still agree.
  double max_tolerance = 1.5;    ///< The same where all patches scatter, as an unknown lens makes them.
  double trust_rate = 0.3;       ///< How fast a patch's weight follows its agreement, so cover soon loses it.

  // Solved or lost
  double min_evidence = 7;    ///< About what a homography's eight unknowns can fit in any picture.
  double chance_share = 0.1;  ///< The share of the visible evidence that agrees by chance, on top of that.
  double ample_share = 0.7;   ///< Enough for a plane that is too small or too plain to meet those two.
  double refind_factor = 2;   ///< A plane that was lost needs this much more, since many places were tried.
  double max_deviation = 4;   ///< The corners' estimated RMS error in pixels, up to 720p and in scale above.
  double usual_share = 0.85;  ///< Under this share of the recent evidence, other starts are tried too.
  double rival_share = 0.9;   ///< Another place with this share of the evidence makes a find ambiguous.

  // Screens
  double outline_share = 0.7;   ///< Of the outline's edges, to hold a plane alone: more than two sides.
  double outline_lead = 0.3;    ///< Their gain over following the content: more than one mistaken side.
  double whole_outline = 0.85;  ///< To overrule the content, or to find a plane again: all four sides.
  double max_bend = 0.02;  ///< Of an outline in a frame. A tilt of 3° bends it so, and a mistaken side more.

  // Tracks and search
  int track_side = 960;     ///< Frames are halved down to this for the tracks, which only predict.
  int track_count = 300;    ///< Enough for an affine map on a plane that fills a twentieth of the picture.
  int search_side = 960;    ///< Frames are reduced to this for descriptors.
  int max_search_gap = 12;  ///< Frames between searches of a long loss. As many are kept to go back over.
};

}  // namespace lktrack::planar
