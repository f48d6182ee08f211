#pragma once

#include <catch2/catch.hpp>

#include <map>

#include "renderer/presets.hpp"
#include "renderer/track_errors.hpp"
#include "tracking/tracker.hpp"

/// Defines the test twice, for the CPU and for the GPU. Its body gets `device`.
#define TEST_ON_DEVICES(function, title, tags)               \
  static void function(const lktrack::test::Device& device); \
  TEST_CASE(title " on the CPU", tags) {                     \
    function(lktrack::test::open_device("cpu"));             \
  }                                                          \
  TEST_CASE(title " on the GPU", "[gpu]" tags) {             \
    function(lktrack::test::open_device("gpu"));             \
  }                                                          \
  static void function(const lktrack::test::Device& device)

namespace lktrack::test {

using namespace tracking;

using Device = std::shared_ptr<TrackerDevice>;

/// Skips the test if a GPU is asked for and there is none.
Device open_device(std::string_view type);

/// Also checks the promises that all output keeps: order, rounding, range, and one `end` on each track's last
/// row.
std::vector<FrameTracks> track(const Device& device, const TrackerOptions& options,
                               const std::vector<Frame>& frames);

std::vector<Frame> render_all(render::Renderer& renderer);

/// Frame `index`, with the gray level of each pixel from a function.
Frame draw(int index, int width, int height, const std::function<double(double x, double y)>& gray);

/// A smooth pattern with detail at all scales from 5 to 150 pixels, defined between pixels too.
double waves(double x, double y);

/// Frames of `waves` that move by (dx, dy) each.
std::vector<Frame> drifting_waves(int count, int width, int height, double dx, double dy);

/// Tracks only these seeds: a grid over the frame, `margin` from its edges.
TrackerOptions seed_grid(int width, int height, int margin, int step);

struct TimedObservation {
  int frame;
  Observation seen;
};

std::map<std::int64_t, std::vector<TimedObservation>> by_track(const std::vector<FrameTracks>& frames);

/// The observation of a track, or null.
const Observation* find(const FrameTracks& frame, std::int64_t id);

using render::quantile;

}  // namespace lktrack::test
