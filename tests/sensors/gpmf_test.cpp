#include <catch2/catch.hpp>

#include "sensors/formats.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

std::string big_endian_bytes(std::initializer_list<std::int64_t> values, int size) {
  std::string bytes;
  for (const std::int64_t value : values) {
    for (int byte = size - 1; byte >= 0; --byte) bytes += static_cast<char>(value >> 8 * byte);
  }
  return bytes;
}

std::string klv(const char* key, char type, int sample_size, const std::string& data) {
  return key + (type + big_endian_bytes({sample_size}, 1)) +
         big_endian_bytes({std::ssize(data) / sample_size}, 2) + data + std::string(-data.size() % 4, '\0');
}

std::string stream_of(const std::string& entries, std::optional<std::int64_t> microseconds = {}) {
  return klv("STRM", 0, 1,
             (microseconds ? klv("STMP", 'J', 8, big_endian_bytes({*microseconds}, 8)) : "") + entries);
}

std::string gyro_entries(int count) {
  std::string rates;
  for (int i = 0; i < count; ++i) rates += big_endian_bytes({100, -200, 300}, 2);
  return klv("SCAL", 's', 2, big_endian_bytes({1000}, 2)) + klv("GYRO", 's', 6, rates);
}

sensors::TimedBytes payload_at(double time, const std::string& streams) {
  return {time, 1, klv("DEVC", 0, 1, streams)};
}

}  // namespace

TEST_CASE("GPMF's stamps put its samples on the video's clock") {
  std::vector<sensors::TimedBytes> track;
  track.reserve(3);
  for (int second = 0; second < 3; ++second) {
    track.push_back(payload_at(
        second, stream_of(gyro_entries(10), 80'000 + 1'000'000 * second) +
                    stream_of(klv("SHUT", 'f', 4, std::string(4, '\0')), 85'000 + 1'000'000 * second)));
  }
  std::vector<std::string> notes;
  const ImuLog log = sensors::parse_gpmf_imu(track, "clip.mp4", notes);
  REQUIRE(log.samples.size() == 30);
  CHECK(log.samples[25].time == Approx(2.495));
  CHECK(norm(log.samples[25].rate - Vec3d{0.1, -0.2, 0.3}) < 1e-12);
  CHECK((!log.has_force && notes.empty()));

  track[1].bytes.resize(40);
  const ImuLog damaged = sensors::parse_gpmf_imu(track, "clip.mp4", notes);
  REQUIRE(damaged.samples.size() == 20);
  CHECK(damaged.samples[9].time == Approx(0.895));
  CHECK_THAT(notes.at(0), Catch::Contains("clip.mp4 is damaged at 1.0 s"));
}

TEST_CASE("without stamps, GPMF's samples are spaced evenly") {
  std::vector<sensors::TimedBytes> track;
  track.reserve(8);
  for (int second = 0; second < 8; ++second)
    track.push_back(payload_at(second, stream_of(gyro_entries(second % 2 == 0 ? 49 : 51))));
  std::vector<std::string> notes;
  const ImuLog log = sensors::parse_gpmf_imu(track, "clip.mp4", notes);
  for (std::size_t i = 1; i < log.samples.size(); ++i)
    REQUIRE(log.samples[i].time - log.samples[i - 1].time == Approx(0.02).epsilon(0.005));
}

TEST_CASE("GPMF's positions count only with a lock") {
  const auto gps5 = [](int lock) {
    return stream_of(klv("GPSF", 'L', 4, big_endian_bytes({lock}, 4)) +
                     klv("SCAL", 'l', 4, big_endian_bytes({10'000'000, 10'000'000, 1000, 1000, 100}, 4)) +
                     klv("GPS5", 'l', 20, big_endian_bytes({465'000'000, -72'500'000, 830'500, 0, 0}, 4)));
  };
  std::vector<std::string> notes;
  const GpsLog old =
      sensors::parse_gpmf_gps(std::array{payload_at(0, gps5(0)), payload_at(1, gps5(3))}, "clip.mp4", notes);
  REQUIRE(old.fixes.size() == 1);
  CHECK((old.fixes[0].time == 1 && old.fixes[0].position.longitude == -7.25 &&
         old.fixes[0].position.height == 830.5));

  const std::array gps9 = {sensors::TimedBytes{0, 1, read_file("tests/fuzz/corpus/telemetry/payload.gpmf")}};
  CHECK(sensors::parse_gpmf_gps(gps9, "clip.mp4", notes).fixes.at(0).position.latitude == 46.5);
}

}  // namespace lktrack::test
