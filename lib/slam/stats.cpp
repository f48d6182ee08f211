#include <fmt/format.h>

#include "slam/options.hpp"

namespace lktrack::slam {

std::vector<std::string> describe(const Stats& stats) {
  const auto& [initialization, frontend, mapping, loop_closing, calibration, finalize, verification] = stats;
  return {
      fmt::format("initialization: pairs tried {}, motions tried {}, maps started {}, tripods started {}",
                  initialization.pairs_tried, initialization.motions_tried, initialization.maps_started,
                  initialization.tripods_started),
      fmt::format("frontend: frames posed {}, frames failed {}, RANSAC searches {}, keyframes {}",
                  frontend.frames_posed, frontend.frames_failed, frontend.ransac_searches,
                  frontend.keyframes),
      fmt::format("mapping: local adjustments {}, of them overlapped {}, global adjustments {}, iterations "
                  "{}, landmarks culled {}",
                  mapping.local_adjustments, mapping.overlapped_adjustments, mapping.global_adjustments,
                  mapping.iterations, mapping.landmarks_culled),
      fmt::format("loop closing: places recognised {}, loops closed {}, slips mended {}, maps merged {}, "
                  "corrections refused "
                  "{}, relocalisations {}",
                  loop_closing.places_recognised, loop_closing.loops_closed, loop_closing.slips_mended,
                  loop_closing.maps_merged, loop_closing.corrections_refused, loop_closing.relocalisations),
      fmt::format("calibration: fisheye trials {}, fisheye choices {}, resets to prior {}",
                  calibration.fisheye_trials, calibration.fisheye_choices, calibration.resets_to_prior),
      fmt::format("finalize: segments {}, maps dropped {}, poses rejected {}, nodal groups pinned {}",
                  finalize.segments, finalize.maps_dropped, finalize.poses_rejected,
                  finalize.nodal_groups_pinned),
      fmt::format("verification: passes repeated {}, passes replaced {}", verification.passes_repeated,
                  verification.passes_replaced)};
}

}  // namespace lktrack::slam
