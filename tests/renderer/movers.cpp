#include "renderer/movers.hpp"

#include <stdexcept>

#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

/// A place on the floor, in the camera's view at some time.
Vec3d place_in_view(const Shot& shot, double seconds, Random& random) {
  const double depth = random.uniform(2.2, 5.5), side = random.uniform(-0.6, 0.6);
  Vec3d place = shot.path(random.uniform(0, seconds)) * Vec3d{side * depth, 0, depth};
  place[1] = shot.world.room.high[1];
  return place;
}

bool keeps_clear_of_camera(const Box& box, const CameraPath& path, double seconds) {
  const double clearance = 0.9 + (box.high[0] - box.low[0]) / 2;
  for (int step = 0; step <= 10 * seconds; ++step) {
    const double t = step / 10.0;
    const Vec3d gap = (box.low + box.high) / 2.0 + (box.shift ? box.shift(t) : Vec3d{}) - path(t).translation;
    if (std::hypot(gap[0], gap[2]) < clearance) return false;
  }
  return true;
}

/// Adds `count` of the boxes that `draw` offers, passing over those that the camera would run into.
void scatter(Shot& shot, double seconds, int count, const std::function<Box()>& draw) {
  for (int tries = 1000 * count; count > 0; --tries) {
    if (tries == 0)
      throw std::invalid_argument("this preset has no room beside the camera's path for what moves");
    Box box = draw();
    if (!keeps_clear_of_camera(box, shot.path, seconds)) continue;
    shot.world.boxes.push_back(std::move(box));
    --count;
  }
}

}  // namespace

void add_crowd(Shot& shot, double seconds, int people) {
  Random random(shot.world.seed + 0x100000000);
  scatter(shot, seconds, people, [&] {
    const Vec3d feet = place_in_view(shot, seconds, random);
    const double tall = random.uniform(1.5, 1.85), heading = random.uniform(0, 6.283);
    const double pace = random.uniform(0.4, 0.8), phase = random.uniform(0, 6.283);
    const Vec3d ahead{std::sin(heading), 0, std::cos(heading)}, aside{ahead[2], 0, -ahead[0]};
    // Around a narrow ellipse, so that the crowd does not disperse, with a bob at each step.
    return Box{feet - Vec3d{0.2, tall, 0.15}, feet + Vec3d{0.2, 0, 0.15}, [=](double t) {
                 return 1.5 * std::sin(pace * t + phase) * ahead + 0.5 * std::cos(pace * t + phase) * aside +
                        Vec3d{0, 0.015 * std::sin(18 * pace * t), 0};
               }};
  });
}

void add_water(Shot& shot) {
  Box water = shot.world.room;
  water.low[1] = water.high[1] - 0.4;
  water.ripple = 0.06;
  shot.world.boxes.push_back(water);
}

void add_foliage(Shot& shot, double seconds) {
  Random random(shot.world.seed + 0x200000000);
  scatter(shot, seconds, 4, [&] {
    const Vec3d foot = place_in_view(shot, seconds, random);
    const double half = random.uniform(0.35, 0.55), tall = random.uniform(1.3, 2.4);
    return Box{.low = foot - Vec3d{half, tall, half}, .high = foot + Vec3d{half, 0, half}, .ripple = 0.04};
  });
}

void add_vehicle(Shot& shot) {
  // The mean over 0.4 s, so that the vehicle does not share the camera's tremor.
  const auto steady = [path = shot.path](double t, const Vec3d& in_camera) {
    Vec3d sum{};
    for (int i = -2; i <= 2; ++i) sum += path(t + 0.1 * i) * in_camera;
    return Vec3d{sum[0] / 5, 0, sum[2] / 5};
  };
  const double phase = Random(shot.world.seed + 0x300000000).uniform(0, 6.283);
  shot.world.boxes.push_back({.low = {-0.66, -0.35, 0},
                              .high = {0.66, shot.world.room.high[1], 1.2},
                              .shift =
                                  [=](double t) {
                                    return steady(t, {0.25 * std::sin(0.9 * t + phase), 0,
                                                      1.6 + 0.15 * std::sin(0.7 * t + 2 * phase)});
                                  },
                              .turn =
                                  [=](double t) {
                                    const Vec3d ahead = steady(t, {0, 0, 1}) - steady(t, {});
                                    return std::atan2(ahead[0], ahead[2]);
                                  }});
}

}  // namespace lktrack::render
