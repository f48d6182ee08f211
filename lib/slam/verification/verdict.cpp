#include "slam/verification/verdict.hpp"

#include <algorithm>

#include "slam/finalize/scale_break.hpp"
#include "slam/stereo/agreement.hpp"
#include "slam/stereo/stereo_mapping.hpp"

namespace lktrack::slam {
namespace {

bool matters(const VerificationOptions& options, const PathChange& change) {
  return change.degrees > options.tolerated_degrees || change.share > options.tolerated_share;
}

/// The stretches' errors add up along the path, as a random walk's steps do.
PathChange over_whole_path(const FinishedMap& finished, PathChange StretchTrials::*part) {
  double length = 1e-12;
  for (const StretchTrials& trials : finished.trials) length += trials.path_length;
  PathChange whole;
  for (const StretchTrials& trials : finished.trials) {
    whole.degrees = std::max(whole.degrees, (trials.*part).degrees);
    whole.share = std::hypot(whole.share, (trials.*part).share * trials.path_length / length);
  }
  return whole;
}

std::string in_words(const PathChange& change) {
  return change.share > 0
             ? fmt::format("{:.1f}° and {:.1f}% of its length", change.degrees, 100 * change.share)
             : fmt::format("{:.1f}°", change.degrees);
}

class SegmentJudge {
 public:
  SegmentJudge(const Context& context, const Reconstruction& shot, const FinishedMap& finished,
               Segment& segment)
      : context_(context),
        options_(context.options.verification),
        shot_(shot),
        finished_(finished),
        segment_(segment) {}

  void judge() {
    // A wrong model also leaves tracks over and makes a solve unstable, so it is the cause to name first.
    const bool has_wrong_model = judge_camera_model();
    judge_scene();
    if (!has_wrong_model) judge_stability();
    if (context_.setup.right) judge_pair();
    if (!has_right_camera(context_, finished_.map)) judge_depth();
    segment_.verdict = segment_.reasons.empty() ? Verdict::good : Verdict::doubtful;
  }

 private:
  void doubt(std::string code, std::string message) {
    segment_.reasons.push_back(
        {std::move(code), std::move(message), segment_.first_frame, segment_.last_frame});
  }

  void judge_scene() {
    if (shot_.findings.has_turning_object) {
      doubt("turning_object",
            "the camera stands still before an object that turns; to solve against the object, add "
            "--turntable");
    } else if (shot_.findings.lacks_turning_object) {
      doubt("no_turning_object",
            "nothing in the picture turns as one body, so the camera is solved against the background; give "
            "the object more texture, or leave out --turntable");
    } else if (shot_.findings.has_rival_motion) {
      doubt("second_motion",
            "two rigid motions fill much of the picture, and either could be the scene; hide the one that is "
            "not with --mask");
    }
  }

  /// Adds a reason for the stretches in which the trial fits clearly better and moves the path.
  bool doubt_by(ModelTrial StretchTrials::*trial, std::string code, std::string_view cause,
                std::string_view remedy) {
    std::vector<const StretchTrials*> affected;
    for (const StretchTrials& trials : finished_.trials) {
      if (shows_fault(options_, trials.*trial)) affected.push_back(&trials);
    }
    if (affected.empty()) return false;
    segment_.reasons.push_back({std::move(code),
                                fmt::format("{}, which moves the path by about {}; {}", cause,
                                            in_words(strongest(finished_, trial).path), remedy),
                                context_.frames.number(affected.front()->first_frame),
                                context_.frames.number(affected.back()->last_frame)});
    return true;
  }

  /// Each richer model mimics the others a little, so only the one that explains most is named.
  bool judge_camera_model() {
    const bool is_given = context_.setup.known != KnownIntrinsics::none && !context_.setup.refine;
    const std::string_view remedy =
        context_.setup.right ? "check that it was made for these cameras, at this size and crop"
                             : "check that it was made for this size and crop, or add --refine-camera";
    if (is_given && doubt_by(&StretchTrials::lens, "calibration_mismatch",
                             "the footage contradicts the given calibration", remedy)) {
      return true;
    }
    if (shot_.findings.contradicts_calibration) {
      doubt("calibration_mismatch",
            fmt::format("the footage fits another calibration far better than the given one; {}", remedy));
      return true;
    }
    struct Fault {
      ModelTrial StretchTrials::*trial;
      const char *code, *cause, *remedy;
    };
    std::array faults = {
        Fault{&StretchTrials::shift, "stabilised",
              "the picture shifts from frame to frame, as electronic stabilisation makes it",
              "use the footage from before it was stabilised, or film with stabilisation off"},
        Fault{&StretchTrials::stretch, "uneven_stretch",
              "the picture is stretched unevenly, as by an action camera's widest mode",
              "undo the stretch first, or film in a mode without it"},
        Fault{&StretchTrials::zoom, "zoom", "the focal length seems to change", "add --zoom"},
        Fault{&StretchTrials::squeeze, "squeezed", "the pixels do not seem to have the shape that is assumed",
              is_given ? "add --refine-camera" : "give a calibration with --camera"}};
    std::ranges::stable_sort(faults, std::greater(),
                             [&](const Fault& fault) { return strongest(finished_, fault.trial).gain; });
    return std::ranges::any_of(faults, [&](Fault fault) {
      if (strongest(finished_, fault.trial).gain < options_.min_gain_to_name) {
        fault = {fault.trial, "model_mismatch",
                 "the errors form a pattern that no rigid scene and plain lens explain",
                 "hide what moves with --mask, and use footage that is not stabilised"};
      }
      return doubt_by(fault.trial, fault.code, fault.cause, fault.remedy);
    });
  }

  void judge_stability() {
    const PathChange spread = over_whole_path(finished_, &StretchTrials::spread);
    const PathChange by_focal = over_whole_path(finished_, &StretchTrials::focal_doubt);
    if (matters(options_, spread)) {
      doubt("unstable",
            fmt::format("different parts of the picture give paths that differ by {}; hide reflections and "
                        "what moves with --mask, or give the calibration with --camera",
                        in_words(spread)));
    } else if (matters(options_, by_focal)) {
      doubt("focal_unknown", fmt::format("the motion hardly shows the focal length, which leaves the path "
                                         "uncertain by {}; give --camera, --focal or --fov",
                                         in_words(by_focal)));
    }
  }

  void judge_pair() {
    const Map& map = finished_.map;
    if (!has_right_camera(context_, map)) {
      return doubt(
          "no_stereo_scale",
          "the two pictures show too few points near enough to measure, so the left camera is solved "
          "alone, and not in metres; a scene this far needs a wider baseline");
    }
    const StereoOptions& limits = context_.options.stereo;
    const auto [left, right, scale_doubt] = measure_agreement(context_, map);
    context_.log("the pair's median errors are {:.2f} and {:.2f} px, and its scale is in doubt by {:.1f}%",
                 left, right, 100 * scale_doubt);
    if (right > std::max(limits.max_error_ratio * left, limits.tolerated_error * map.pixel_unit()) ||
        scale_doubt > limits.tolerated_scale_share) {
      doubt("stereo_mismatch",
            "the right camera contradicts the depths that the left one's motion gives, so the scale may be "
            "wrong; calibrate the pair again, and check that the clips are synchronised");
    }
  }

  void judge_depth() {
    const FinalizeOptions& limits = context_.options.finalize;
    const Map& map = finished_.map;
    if (segment_.motion != Motion::free) {
      if (map.noise > limits.max_tripod_noise * map.pixel_unit()) {
        doubt("hidden_travel",
              fmt::format("a fixed centre leaves errors of {:.1f} px, so the camera may have moved, too "
                          "little to measure; solve a longer stretch, or one with nearer things in view",
                          segment_.rmse));
      }
      return;
    }
    if (segment_.median_parallax_deg < limits.weak_parallax_deg) {
      doubt("weak_parallax",
            fmt::format("the parallax is weak ({:.2f}° at the median point), so depths and the direction of "
                        "travel are uncertain; {}",
                        segment_.median_parallax_deg,
                        context_.setup.turntable ? "let the object turn further"
                                                 : "solve a stretch in which the camera travels further"));
    }
    if (const auto frame = find_scale_break(context_, map)) {
      const std::int64_t number = context_.frames.number(*frame);
      segment_.reasons.push_back(
          {"scale_break",
           fmt::format("no points of known depth carry the scale past frame {}, so it may differ after that; "
                       "solve the two sides apart with --start and --end",
                       number),
           number, segment_.last_frame});
    }
  }

  const Context& context_;
  const VerificationOptions& options_;
  const Reconstruction& shot_;
  const FinishedMap& finished_;
  Segment& segment_;
};

bool has_cut_in(const FrameStore& frames, std::int64_t first_number, std::int64_t last_number) {
  for (int frame = 0; frame < frames.size() && frames.number(frame) <= last_number; ++frame) {
    if (frames.is_cut(frame) && frames.number(frame) >= first_number) return true;
  }
  return false;
}

}  // namespace

void judge_segment(const Context& context, const Reconstruction& shot, const FinishedMap& finished,
                   Segment& segment) {
  SegmentJudge(context, shot, finished, segment).judge();
}

void judge_solution(const Context& context, Solution& solution) {
  const VerificationOptions& options = context.options.verification;
  const auto add = [&](Verdict verdict, Reason reason) {
    solution.verdict = std::max(solution.verdict, verdict);
    solution.reasons.push_back(std::move(reason));
  };
  solution.verdict = solution.frames.empty() ? Verdict::failed : Verdict::good;
  std::int64_t solved = 0, largest = 0;
  for (const Segment& segment : solution.segments) {
    solved += segment.solved_frames;
    largest = std::max(largest, segment.solved_frames);
  }
  const std::int64_t frames = std::ssize(solution.frames);
  if (static_cast<double>(solved) < options.min_whole_share * static_cast<double>(frames)) {
    const LostStretch& longest = *std::ranges::max_element(
        solution.losses, {}, [](const LostStretch& loss) { return loss.last_frame - loss.first_frame; });
    add(2 * solved < frames ? Verdict::failed : Verdict::doubtful,
        {"lost_frames",
         fmt::format("{} of {} frames have no pose ({}); --start and --end can leave them out",
                     frames - solved, frames, longest.reason),
         longest.first_frame, longest.last_frame});
  }
  const Segment* previous = nullptr;
  for (const Segment& segment : solution.segments) {
    if (static_cast<double>(segment.solved_frames) <
        (1 - options.min_whole_share) * static_cast<double>(largest))
      continue;
    for (const Reason& reason : segment.reasons) add(segment.verdict, reason);
    if (previous != nullptr &&
        !has_cut_in(context.frames, std::min(previous->last_frame + 1, segment.first_frame),
                    segment.first_frame)) {
      add(Verdict::doubtful, {"broken_path",
                              "the path breaks without a cut, and goes on in other coordinates; a higher "
                              "--max-features may bridge the gap",
                              std::min(previous->last_frame, segment.first_frame), segment.first_frame});
    }
    previous = &segment;
  }
}

}  // namespace lktrack::slam
