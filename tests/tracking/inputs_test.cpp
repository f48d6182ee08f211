#include <algorithm>
#include <thread>

#include "core/errors.hpp"
#include "renderer/random.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

bool same_bytes(const std::vector<FrameTracks>& one, const std::vector<FrameTracks>& other) {
  return std::ranges::equal(one, other, [](const FrameTracks& a, const FrameTracks& b) {
    const auto same_row = [](const Observation& p, const Observation& q) {
      return std::tie(p.track_id, p.x, p.y, p.error, p.end) == std::tie(q.track_id, q.x, q.y, q.error, q.end);
    };
    return a.cut == b.cut && std::ranges::equal(a.observations, b.observations, same_row) &&
           std::ranges::equal(a.descriptors, b.descriptors, {}, &TrackDescriptor::bits,
                              &TrackDescriptor::bits);
  });
}

std::size_t count_where(const std::vector<FrameTracks>& frames,
                        const std::function<bool(const Observation&)>& test) {
  std::size_t count = 0;
  for (const FrameTracks& frame : frames) count += std::ranges::count_if(frame.observations, test);
  return count;
}

}  // namespace

TEST_ON_DEVICES(runs_do_not_matter, "results depend neither on the run length nor on other trackers", "") {
  render::Renderer renderer(render::preset("cuts", 21, 320, 200));
  const std::vector<Frame> frames = render_all(renderer);
  const std::vector<FrameTracks> expected = track(device, {.max_features = 300}, frames);
  const std::array lengths = {1, 3, 7, 64};
  std::array<std::vector<FrameTracks>, lengths.size()> results;
  {
    std::vector<std::jthread> threads(lengths.size());
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        Tracker tracker(
            device, {.max_features = 300, .run_length = lengths[i], .assembles_in_background = i % 2 == 1});
        for (Frame frame : frames) {
          const GrayImage pooled = tracker.allocator()(320, 200);
          std::copy_n(frame.image.pixels.get(), pooled.size(), pooled.pixels.get());
          frame.image = pooled;
          std::ranges::move(tracker.push(frame), std::back_inserter(results[i]));
        }
        std::ranges::move(tracker.finish(), std::back_inserter(results[i]));
      });
    }
  }
  for (const auto& result : results) CHECK(same_bytes(result, expected));
}

TEST_ON_DEVICES(masks_are_obeyed, "nothing is tracked on a mask, which may change", "") {
  std::vector<Frame> frames = drifting_waves(12, 200, 120, 3, 0);
  for (Frame& frame : frames) {
    frame.mask = draw(0, 200, 120, [&](double x, double) {
                   return x > (frame.index < 6 ? 150 : 100) ? 0 : 255;
                 }).image;
  }
  const std::vector<FrameTracks> result = track(device, {.max_features = 100, .run_length = 2}, frames);
  for (const FrameTracks& frame : result) {
    CHECK(frame.observations.size() > 60);
    CHECK(count_where({frame}, [&](const Observation& seen) {
            return seen.x > (frame.frame < 6 ? 150.5 : 100.5);
          }) == 0);
  }
  CHECK(count_where(result, [](const Observation& seen) { return seen.end == TrackEnd::masked; }) > 30);
}

TEST_ON_DEVICES(corners_go_to_texture, "dim regions get corners, but sky, noise and bars do not", "") {
  render::Random random(1);
  std::vector<Frame> frames(4);
  for (int i = 0; i < 4; ++i) {
    frames[i] = draw(i, 360, 200, [&](double x, double y) {
      if (y < 25 || y >= 175) return 16.0;
      const double texture = waves(x - i, y - 2 * i) - 128;
      if (x < 180) return x < 90 ? 128 + texture : 40 + texture / 4;
      return x < 270 ? 200 - y / 10 : 120 + 6.0 * random.nearly_normal();
    });
  }
  const std::vector<FrameTracks> result = track(device, {.max_features = 400}, frames);
  const auto between = [&](float left, float right) {
    return count_where({result[1]}, [=](const Observation& seen) { return seen.x > left && seen.x < right; });
  };
  CHECK(between(0, 80) > 50);
  CHECK(between(100, 170) > 30);
  CHECK(between(195, 255) == 0);
  CHECK(between(290, 360) == 0);
  CHECK(count_where(result, [](const Observation& seen) { return seen.y < 28 || seen.y > 171; }) == 0);
}

TEST_ON_DEVICES(corners_are_spread, "corners cover the picture evenly", "") {
  render::Renderer renderer(render::preset("walk", 1, 480, 320));
  const std::vector<FrameTracks> result = track(device, {.max_features = 480}, render_all(renderer));
  std::array<int, 24> counts{};
  for (const Observation& seen : result[0].observations)
    ++counts[static_cast<int>(seen.y / 80) * 6 + static_cast<int>(seen.x / 80)];
  CHECK(result[0].observations.size() == 480);
  CHECK(*std::ranges::min_element(counts) >= 5);
  CHECK(*std::ranges::max_element(counts) <= 45);
}

TEST_ON_DEVICES(odd_clips_work, "empty, tiny, thin and black clips are no fault", "") {
  CHECK(track(device, {}, {}).empty());
  for (const auto& [width, height] : {std::pair{1, 1}, {8, 8}, {3, 200}, {8192, 2}}) {
    const std::vector<FrameTracks> result =
        track(device, {.seeds = {{{}, {}, 0, 0, {}}}}, drifting_waves(3, width, height, 0.5, 0));
    CHECK(result[0].observations.size() == 1);
  }
  const auto black = [](double, double) { return 0; };
  const std::vector<FrameTracks> result = track(device, {}, {draw(0, 64, 48, black), draw(1, 64, 48, black)});
  CHECK(count_where(result, [](const Observation&) { return true; }) == 0);
}

TEST_ON_DEVICES(limits_are_reached, "the largest number of features is tracked", "[slow]") {
  const std::vector<FrameTracks> result =
      track(device, {.max_features = 50000}, drifting_waves(2, 800, 600, 1.5, 0.5));
  std::vector<double> errors;
  for (const Observation& seen : result[1].observations) {
    const Observation* first = find(result[0], seen.track_id);
    errors.push_back(first ? std::hypot(seen.x - first->x - 1.5, seen.y - first->y - 0.5) : 1e6);
  }
  CHECK(errors.size() > 5000);
  CHECK(quantile(errors, 0.99) < 0.1);
}

TEST_ON_DEVICES(large_frames_work, "fine texture is tracked in 4K frames", "[slow]") {
  const auto speckles = [](int frame) {
    return draw(frame, 3840, 2160, [frame](double x, double y) {
      const int column = (static_cast<int>(x) + 5 * frame) / 4, row = (static_cast<int>(y) + 3 * frame) / 4;
      return render::Random(row * 1000 + column).uniform(0, 255);
    });
  };
  const std::vector<FrameTracks> result = track(device, {}, {speckles(0), speckles(1)});
  std::vector<double> errors;
  for (const Observation& seen : result[1].observations) {
    const Observation* first = find(result[0], seen.track_id);
    errors.push_back(first ? std::hypot(seen.x - first->x + 5, seen.y - first->y + 3) : 1e6);
  }
  CHECK(errors.size() > 900);
  CHECK(quantile(errors, 0.95) < 0.2);
}

TEST_CASE("frames of a wrong size are refused") {
  Tracker tracker(open_device("cpu"), {});
  CHECK_THROWS_AS(tracker.push({0, 0, {8193, 10, nullptr}, {}}), InputError);
  Frame frame = draw(0, 40, 30, waves);
  tracker.push(frame);
  CHECK_THROWS_WITH(tracker.push(draw(1, 30, 40, waves)), "frame 1 is 30x40, but the clip is 40x30");
  frame.mask = allocate_image(4, 3);
  CHECK_THROWS_AS(tracker.push(frame), InputError);
  CHECK(tracker.finish().size() == 1);
}

TEST_CASE("invalid seeds are refused") {
  const auto refuses = [](const TrackerOptions& options, const char* word) {
    CHECK_THROWS_AS(validate_seeds(options.seeds), UsageError);
    CHECK_THROWS_WITH(validate_seeds(options.seeds), Catch::Contains(word));
  };
  CHECK_NOTHROW(validate_seeds({}));
  refuses({.seeds = {{4, {}, 1, 1, {}}, {4, {}, 2, 2, {}}}}, "track_id 4");
  refuses({.seeds = {{-1, {}, 1, 1, {}}}}, "track_id");
  refuses({.seeds = {{{}, {}, NAN, 1, {}}}}, "not finite");
  refuses({.seeds = std::vector<SeedPoint>(50001)}, "limit");
}
