#include "tracking/tracking_support.hpp"

#include <algorithm>

#include "renderer/random.hpp"
#include "support/skip.hpp"

namespace lktrack::test {
namespace {

bool is_sound(const Observation& seen, const GrayImage& image) {
  const auto rounded = [](float value) {
    return static_cast<float>(std::rint(1000.0 * value) / 1000) == value;
  };
  return seen.x >= -0.5 && seen.y >= -0.5 && seen.x <= image.width - 0.5 && seen.y <= image.height - 0.5 &&
         seen.error >= 0 && rounded(seen.x) && rounded(seen.y) && rounded(seen.error);
}

void check_promises(const std::vector<FrameTracks>& result, const std::vector<Frame>& frames) {
  REQUIRE(result.size() == frames.size());
  int broken = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    REQUIRE(result[i].frame == frames[i].index);
    REQUIRE(result[i].time == frames[i].time);
    std::int64_t previous = -1;
    for (const Observation& seen : result[i].observations) {
      broken += seen.track_id <= previous || !is_sound(seen, frames[i].image);
      broken += seen.end == TrackEnd::clip_end && i + 1 < result.size();
      previous = seen.track_id;
    }
    for (const TrackDescriptor& descriptor : result[i].descriptors)
      broken += find(result[i], descriptor.track_id) == nullptr;
  }
  for (const auto& [id, history] : by_track(result)) {
    for (const TimedObservation& each : history)
      broken += (each.seen.end != TrackEnd::none) != (&each == &history.back());
  }
  CHECK(broken == 0);
}

}  // namespace

Device open_device(std::string_view type) {
  const auto is_gpu = [](const OpenClDeviceInfo& info) { return info.type == OpenClDeviceInfo::Type::gpu; };
  if (type == "gpu" && std::ranges::none_of(list_opencl_devices(), is_gpu)) skip("no OpenCL GPU");
  return std::make_shared<TrackerDevice>(type);
}

std::vector<FrameTracks> track(const Device& device, const TrackerOptions& options,
                               const std::vector<Frame>& frames) {
  Tracker tracker(device, options);
  std::vector<FrameTracks> result;
  for (const Frame& frame : frames) {
    for (FrameTracks& done : tracker.push(frame)) result.push_back(std::move(done));
  }
  for (FrameTracks& done : tracker.finish()) result.push_back(std::move(done));
  check_promises(result, frames);
  return result;
}

std::vector<Frame> render_all(render::Renderer& renderer) {
  std::vector<Frame> frames(renderer.frames());
  for (int i = 0; i < renderer.frames(); ++i) frames[i] = renderer.frame(i);
  return frames;
}

Frame draw(int index, int width, int height, const std::function<double(double, double)>& gray) {
  const GrayImage image = allocate_image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      image.row(y)[x] = static_cast<std::uint8_t>(std::clamp(gray(x, y) + 0.5, 0.0, 255.0));
  }
  return {index, index / 30.0, image, {}};
}

double waves(double x, double y) {
  static const std::vector<std::array<double, 4>> terms = [] {
    render::Random random(7);
    std::vector<std::array<double, 4>> list;
    for (int i = 0; i < 24; ++i) {
      const double length = 5 * std::pow(30, i / 23.0), frequency = 2 * std::numbers::pi / length,
                   angle = 2.4 * i;
      list.push_back({frequency * std::cos(angle), frequency * std::sin(angle), random.uniform(0, 6.28),
                      3 * std::pow(length, 0.33)});
    }
    return list;
  }();
  double sum = 128;
  for (const auto& [kx, ky, phase, amplitude] : terms)
    sum += amplitude * std::sin(static_cast<float>(kx * x + ky * y + phase));
  return sum;
}

std::vector<Frame> drifting_waves(int count, int width, int height, double dx, double dy) {
  std::vector<Frame> frames(count);
  for (int i = 0; i < count; ++i)
    frames[i] = draw(i, width, height, [&](double x, double y) { return waves(x - i * dx, y - i * dy); });
  return frames;
}

TrackerOptions seed_grid(int width, int height, int margin, int step) {
  TrackerOptions options;
  options.detect_corners = false;
  for (int y = margin; y < height - margin; y += step) {
    for (int x = margin; x < width - margin; x += step)
      options.seeds.push_back({{}, {}, x + 0.25F, y + 0.625F, {}});
  }
  return options;
}

std::map<std::int64_t, std::vector<TimedObservation>> by_track(const std::vector<FrameTracks>& frames) {
  std::map<std::int64_t, std::vector<TimedObservation>> tracks;
  for (const FrameTracks& frame : frames) {
    for (const Observation& seen : frame.observations)
      tracks[seen.track_id].push_back({static_cast<int>(frame.frame), seen});
  }
  return tracks;
}

const Observation* find(const FrameTracks& frame, std::int64_t id) {
  const auto seen = std::ranges::lower_bound(frame.observations, id, {}, &Observation::track_id);
  return seen != frame.observations.end() && seen->track_id == id ? &*seen : nullptr;
}

}  // namespace lktrack::test
