#include "slam/mapping/map_editing.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

#include "solving.hpp"

namespace lktrack::test {

TEST_CASE("a map finds its points by track and by keyframe, however far apart their numbers are") {
  Map map;
  map.keyframes.resize(4);
  CHECK(map.landmarks_seen_by({0, 1}).empty());
  for (int i = 0; i < 200; ++i) map.add_landmark({{0, 0, 1}, 1, {{i % 3}, {3}}, (199 - i) * 701});
  for (int track = 0; track < 150'000; ++track) {
    const bool is_known = track % 701 == 0 && track / 701 < 200;
    REQUIRE(map.find_landmark(track) == (is_known ? &map.landmarks[199 - track / 701] : nullptr));
  }
  std::vector<int> expected;
  for (int i = 0; i < 200; ++i) {
    CHECK(map.landmarks[i].anchor == i % 3);
    if (i % 3 != 0) expected.push_back(i);
  }
  CHECK(map.landmarks_seen_by({2, 1}) == expected);
  CHECK(map.landmarks_seen_by({3, 0}).size() == 200);
}

TEST_CASE("thinning a large map leaves every keyframe its points, however many reobservations it has") {
  constexpr int keyframes = 2600;
  Map map;
  map.keyframes.resize(keyframes);
  int track = 0;
  for (int k = 0; k + 2 < keyframes; k += 2) {
    for (int i = 0; i < 150; ++i) {
      map.add_landmark({{0, 0, 1}, 1, {{k}, {k + 1}}, ++track});
      map.add_landmark({{0, 0, 1}, 1, {{k}, {k + 1}, {k + 2}}, track, 0});
    }
  }
  const std::size_t before = map.landmarks.size();
  cull_landmarks(OwnContext().context, map, -1);
  CHECK(map.landmarks.size() < before / 2);
  for (int k = 0; k + 2 < keyframes; k += 37) {
    const auto& listed = map.keyframes[k].landmarks;
    const auto reobservations = std::count_if(
        listed.begin(), listed.end(), [&](int index) { return map.landmarks[index].is_reobservation(); });
    CHECK(std::ssize(listed) - reobservations == 100);
    CHECK(reobservations >= 33);
    const Landmark& point = map.landmarks[listed.back()];
    CHECK((point.is_reobservation() ? map.reobservation_of_track : map.landmark_of_track)[point.track] ==
          listed.back());
  }
}

}  // namespace lktrack::test
