#include <catch2/catch.hpp>
#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "planar/plane_tracker.hpp"
#include "stage.hpp"
#include "support/has_message.hpp"

using namespace lktrack;
using namespace lktrack::planar;
using namespace lktrack::test;

namespace {

/// A clip of a card, which tests change before they draw it.
struct Shot {
  int count = 16;
  std::function<Placement(double frame)> path = [](double t) {
    return Placement{2 * t, t, 1, 0.01 * t, 0.02 * t};
  };
  cv::Mat poster = draw_texture(card_size, 1);
  cv::Mat background = draw_texture(stage_size, 2);
  std::function<cv::Mat(int frame)> card{};  ///< In place of the poster.
  std::function<void(int frame, cv::Mat& picture)> spoil{};
  std::function<GrayImage(std::int64_t frame)> mask{};

  cv::Mat draw(int frame) const {
    cv::Mat picture = draw_card(card ? card(frame) : poster, path(frame), background);
    if (spoil) spoil(frame, picture);
    return picture;
  }

  /// Without tracks, which only predict, and so without a device.
  std::vector<PlaneFrame> follow() const {
    const auto view = [&](int frame) { return View(draw(frame), mask ? mask(frame) : GrayImage{}); };
    PlaneTracker tracker(view(0), {.corners = corners_at(path(0))});
    for (int frame = 0; frame < count; ++frame) tracker.add({frame, 0, view(frame)});
    return tracker.frames();
  }

  /// Infinite if one of those frames is lost.
  double worst_error(const std::vector<PlaneFrame>& frames, int first = 0, int end = 1000) const {
    double worst = 0;
    for (int i = first; i < std::min(end, count); ++i)
      worst = std::max(worst,
                       frames.at(i).solved ? corner_error(frames[i].corners, corners_at(path(i))) : HUGE_VAL);
    return worst;
  }

  FrameReader reader() const {
    return [this](std::int64_t from, std::int64_t to, const auto& take) {
      const int step = to < from ? -1 : 1;
      for (std::int64_t i = from; i >= 0 && i < count && i * step <= to * step; i += step) {
        cv::Mat bgr;
        cv::cvtColor(draw(static_cast<int>(i)), bgr, cv::COLOR_GRAY2BGR);
        if (!take({i, 0.04 * i, bgr.cols, bgr.rows, {bgr.datastart, bgr.dataend}})) return;
      }
    };
  }
};

bool are_same(const PlaneFrame& a, const PlaneFrame& b) {
  return a.index == b.index && a.solved == b.solved && a.corners == b.corners && a.confidence == b.confidence;
}

}  // namespace

TEST_CASE("a plane is followed under perspective, rotation and scale, and does not drift") {
  Shot shot{.count = 25};
  shot.path = [](double t) {
    const double out = std::pow(std::sin(t * CV_PI / 24), 2);
    return Placement{30 * out, -10 * out, 1 - 0.35 * out, 0.7 * out, 0.8 * out};
  };
  const auto frames = shot.follow();
  CHECK(shot.worst_error(frames) < 0.5);
  CHECK(shot.worst_error(frames, 24) < 0.05);
}

TEST_CASE("glare and a change of light do not move a plane") {
  Shot shot;
  shot.spoil = [](int frame, cv::Mat& picture) {
    picture.forEach<std::uint8_t>([&](std::uint8_t& gray, const int* at) {
      const double distance = std::hypot(at[1] - 100 - 8 * frame, at[0] - 120) / 35;
      gray = cv::saturate_cast<std::uint8_t>(gray * (1 - 0.04 * frame) +
                                             20 * frame * std::exp(-distance * distance));
    });
  };
  CHECK(shot.worst_error(shot.follow()) < 0.5);
}

TEST_CASE("cover lowers the confidence and does not drag the plane") {
  Shot shot;
  const cv::Mat cover = draw_texture({70, 240}, 3);
  shot.spoil = [&](int frame, cv::Mat& picture) {
    cover.copyTo(picture.colRange(10 * frame, 10 * frame + 70));
  };
  const auto frames = shot.follow();
  CHECK(shot.worst_error(frames) < 1);
  CHECK(frames[13].confidence < frames[1].confidence - 0.1);
}

TEST_CASE("a mask hides what would pass for the plane") {
  // The left two thirds of the picture freeze, and outvote the rest.
  Shot shot{.count = 8, .path = [](double t) { return Placement{0, t}; }};
  shot.background = 128;
  const cv::Mat frozen = shot.draw(0).colRange(0, 180);
  shot.spoil = [&](int, cv::Mat& picture) { frozen.copyTo(picture.colRange(0, 180)); };
  REQUIRE(shot.worst_error(shot.follow()) > 3);
  shot.mask = [](std::int64_t frame) {
    GrayImage mask = allocate_image(stage_size.width, stage_size.height);
    cv::Mat pixels(stage_size, CV_8U, mask.pixels.get());
    pixels = 255;
    if (frame > 0) pixels.colRange(0, 180) = 0;
    return mask;
  };
  CHECK(shot.worst_error(shot.follow()) < 2);
}

TEST_CASE("corners may lie outside the picture, in the key frame too") {
  const Shot leaving{.count = 20, .path = [](double t) { return Placement{65 + 5 * t, 0, 1, 0.01 * t}; }};
  CHECK(leaving.worst_error(leaving.follow()) < 1.5);
  const Shot entering{.path = [](double t) { return Placement{130 - 4 * t, 0, 1, 0.01 * t}; }};
  CHECK(entering.worst_error(entering.follow()) < 1);
}

TEST_CASE("a plane is followed through motion blur", "[slow]") {
  Shot shot{.count = 20};
  shot.path = [](double t) { return Placement{-80 * std::cos(t * 0.3), 0, 1, 0.01 * t}; };
  shot.spoil = [&](int frame, cv::Mat& picture) {
    cv::Mat sum(stage_size, CV_32F, cv::Scalar(0));
    for (int i = -6; i <= 6; ++i)
      cv::accumulate(draw_card(shot.poster, shot.path(frame + i * 0.06), shot.background), sum);
    sum.convertTo(picture, CV_8U, 1.0 / 13);
  };
  CHECK(shot.worst_error(shot.follow()) < 2);
}

TEST_CASE("a plane is lost while another takes its place, and is found again elsewhere", "[slow]") {
  Shot shot{.count = 18};
  const cv::Mat other = draw_texture({110, 140}, 4);
  shot.path = [](double t) { return t < 11 ? Placement{-60 + t, 0} : Placement{50 + t, 20, 0.75, 2, 0.3}; };
  shot.card = [&](int frame) { return frame >= 4 && frame < 11 ? other : shot.poster; };
  const auto frames = shot.follow();
  for (int i = 4; i < 11; ++i) {
    CHECK(!frames[i].solved);
    CHECK(frames[i].confidence == 0);
    CHECK(frames[i].corners == frames[3].corners);
  }
  CHECK(shot.worst_error(frames, 11) < 0.5);  // From its first frame back, although searches are spaced out.
}

TEST_CASE("a blank picture has no plane to follow") {
  Shot shot{.count = 3};
  shot.spoil = [](int, cv::Mat& picture) { picture = 90; };
  const auto frames = shot.follow();
  CHECK(frames[0].solved);
  CHECK(!frames[1].solved);
  CHECK(!frames[2].solved);
}

TEST_CASE("a screen is held by its frame", "[slow]") {
  Shot shot{.count = 20};
  const cv::Mat page = draw_texture({card_size.width + 100, card_size.height + 100}, 5);
  const auto part = [&](int x, int y) { return page(cv::Rect({x, y}, card_size)); };
  std::function<cv::Mat(int)> content;
  SECTION("while its content cuts") {
    content = [](int frame) { return draw_texture(card_size, 10 + frame / 3); };
  }
  SECTION("while it scrolls fast") {
    content = [&](int frame) { return part(0, 4 * frame); };
  }
  SECTION("while it pans slowly") {
    content = [&](int frame) { return part(frame / 2, 0); };
  }
  SECTION("when it is switched on after the key frame") {
    content = [&](int frame) {
      return frame < 6 ? cv::Mat(card_size, CV_8U, cv::Scalar(20)) : part(frame, 0);
    };
  }
  shot.card = [&](int frame) { return draw_screen(content(frame), 7); };
  const auto frames = shot.follow();
  CHECK(shot.worst_error(frames) < 2);
  CHECK(shot.worst_error(frames, 10) < 0.7);
}

TEST_CASE("a screen is held by the outer corners of its frame too") {
  Shot shot{.count = 8};
  shot.card = [](int frame) {
    return draw_screen(draw_texture(card_size - cv::Size(14, 14), 10 + frame / 3), 7);
  };
  CHECK(shot.worst_error(shot.follow()) < 0.7);
}

TEST_CASE("a known lens is taken out of the plane's motion", "[slow]") {
  Camera camera = centred_camera(stage_size.width, stage_size.height, 220);
  camera.model = CameraModel::opencv;
  camera.distortion[0] = -0.2;
  camera.distortion[1] = 0.03;
  const Lens lens(camera);
  cv::Mat_<cv::Vec2f> places(stage_size);
  for (int y = 0; y < places.rows; ++y)
    for (int x = 0; x < places.cols; ++x) places(y, x) = lens.to_ideal(Point(x, y));
  const Shot shot{.path = [](double t) { return Placement{5 * t, 2 * t}; }};
  const auto view = [&](int frame) {
    cv::Mat bent;
    cv::remap(shot.draw(frame), bent, places, cv::noArray(), cv::INTER_LINEAR);
    return View(bent, {});
  };
  const auto truth = [&](int frame) {
    Corners corners = corners_at(shot.path(frame));
    for (auto& [x, y] : corners) {
      const double u = (x - camera.cx) / 220, v = (y - camera.cy) / 220, r2 = u * u + v * v;
      x = camera.cx + 220 * u * (1 - 0.2 * r2 + 0.03 * r2 * r2);
      y = camera.cy + 220 * v * (1 - 0.2 * r2 + 0.03 * r2 * r2);
    }
    return corners;
  };
  const auto last_error = [&](const std::optional<Camera>& known) {
    PlaneTracker tracker(view(0), {.corners = truth(0), .camera = known});
    for (int frame = 0; frame < shot.count; ++frame) tracker.add({frame, 0, view(frame)});
    return corner_error(tracker.frames().back().corners, truth(shot.count - 1));
  };
  CHECK(last_error(camera) < 0.2);
  CHECK(last_error({}) > 0.8);
}

TEST_CASE("corners that are no plane are refused") {
  const auto refuses = [](const Corners& corners, const char* reason) {
    CHECK_THROWS_MATCHES(validate_corners(corners), UsageError, has_message(reason));
  };
  refuses({{{0, 0}, {50, 50}, {50, 0}, {0, 50}}}, "crossed");
  refuses({{{0, 0}, {50, 0}, {10, 10}, {0, 50}}}, "bent inwards");
  refuses({{{0, 0}, {5, 0}, {5, 5}, {0, 5}}}, "8x8");
  refuses({{{0, 0}, {NAN, 0}, {50, 50}, {0, 50}}}, "numbers");
  CHECK_NOTHROW(validate_corners({{{0, 0}, {0, 50}, {50, 50}, {50, 0}}}));
  CHECK_THROWS_MATCHES(PlaneTracker(View(Shot{}.draw(0), {}), {.corners = corners_at({500})}), UsageError,
                       has_message("no part"));
  CHECK_THROWS_AS(PlaneTracker(View(cv::Mat::zeros(1, 300, CV_8U), {}), {.corners = corners_at({})}),
                  InputError);
}

TEST_CASE("a clip is followed both ways from its key frame, the same each time", "[slow]") {
  // It jerks too far for alignment alone, so the tracks have to predict.
  const Shot shot{.count = 15, .path = [](double t) {
                    return Placement{12 * std::sin(2 * t), 2 * t, 1, 0.05 * t};
                  }};
  const auto device = std::make_shared<tracking::TrackerDevice>("cpu");
  PlaneQuery query{.corners = corners_at(shot.path(6)), .frame = 6};
  const auto frames = track_plane(query, shot.reader(), device);
  REQUIRE(frames.size() == 15);
  for (int i = 0; i < 15; ++i) CHECK(frames[i].index == i);
  CHECK(frames[6].corners == query.corners);
  CHECK(shot.worst_error(frames) < 0.3);
  CHECK(std::ranges::equal(frames, track_plane(query, shot.reader(), device), are_same));

  query.progress = [](std::int64_t read) { return read < 3; };
  CHECK(track_plane(query, shot.reader(), device).size() == 3);
  query.mask = [](std::int64_t) { return allocate_image(10, 10); };
  CHECK_THROWS_MATCHES(track_plane(query, shot.reader(), device), InputError, has_message("mask is 10x10"));
  query.frame = 15;
  CHECK_THROWS_MATCHES(track_plane(query, shot.reader(), device), UsageError, has_message("no frame 15"));
}
