#include "sensors/logs.hpp"

#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "sensors/imu_calibration.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

const std::filesystem::path samples = "tests/fuzz/corpus/telemetry";

struct Logs {
  ImuLog imu(std::string_view text, const char* name = "imu.csv") {
    return sensors::read_imu_log(folder.write(name, text), notes);
  }
  GpsLog gps(std::string_view text, const char* name = "gps.txt") {
    return sensors::read_gps_log(folder.write(name, text), notes);
  }
  GpsLog subtitle(const std::string& text) { return gps("1\n00:01:02,500 --> 00:01:03,500\n" + text + "\n"); }

  ScratchFolder folder;
  std::vector<std::string> notes;
};

bool is_at(const GpsFix& fix, double latitude, double longitude, double height) {
  return fix.position.latitude == latitude && fix.position.longitude == longitude &&
         fix.position.height == height;
}

}  // namespace

TEST_CASE_METHOD(Logs, "an IMU's table reads the same however it is saved") {
  const std::string text =
      GENERATE(read_file(samples / "euroc.csv"), "0,0.1,-0.2,0.3,0.5,-9.75,1.25\n5000000,0.1,0,0,0,9.8,0\n",
               "0.000 0.1 -0.2 0.3 0.5 -9.75 1.25\n0.005 0.1 0 0 0 9.8 0\n",
               "Flight 3\r\n\r\nAX;AY;AZ;Time "
               "(ms);GX;GY;GZ\r\n0,5;-9,75;1,25;0;0,1;-0,2;0,3\r\n;;;;;;\r\n0;9,8;0;5;0,1;0;0\r\n",
               "t,gyro_x "
               "[deg/"
               "s],gyro_y,gyro_z,acc_x,acc_y,acc_z\n0,5.729578,-11.459156,17.188734,0.5,-9.75,1.25\n5000,0,0,"
               "0,0,9.8,0\n");
  CAPTURE(text);
  const ImuLog log = imu(text);
  CHECK(log.samples.at(1).time - log.samples[0].time == Approx(0.005).margin(1e-6));
  CHECK(norm(log.samples[0].rate - Vec3d{0.1, -0.2, 0.3}) < 1e-6);
  CHECK(norm(log.samples[0].force - Vec3d{0.5, -9.75, 1.25}) < 1e-9);
  CHECK((log.has_force && notes.empty()));
}

TEST_CASE_METHOD(Logs, "a .gcsv file is scaled as its header says, and is found beside a folder of images") {
  folder.write("clip.gcsv", read_file(samples / "logger.gcsv"));
  const ImuLog log = sensors::read_own_imu_log(folder / "clip/", notes);
  CHECK(log.samples.at(2).time == Approx(0.01));
  CHECK(norm(log.samples[0].rate - Vec3d{0.1, -0.2, 0.3}) < 1e-9);
  CHECK(log.samples[0].force[1] == Approx(-standard_gravity));
}

TEST_CASE_METHOD(Logs, "an accelerometer's unit shows in its size") {
  CHECK(imu("t,gx,gy,gz,ax,ay,az\n0,0,0,0,0,1,0\n5,0,0,0,0,1,0\n").samples[0].force[1] ==
        Approx(standard_gravity));
  CHECK_FALSE(imu("t,gx,gy,gz,ax,ay,az\n0,0,0,0,0,0.1,0\n5,0,0,0,0,0.1,0\n").has_force);
  REQUIRE(notes.size() == 2);
  CHECK_THAT(notes[1], Catch::Contains("with gravity left in"));
  CHECK_FALSE(imu("t,gx,gy,gz\n0,0,0,0\n5,0,0,0\n").has_force);
}

TEST_CASE_METHOD(Logs, "a faulty IMU log is refused with its cause") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>(
      {{"", "imu.csv is empty"},
       {"t,gx,gy,gz\n0,0,0,0\n", "fewer than two gyro samples"},
       {"t,gx,gy,gz\n5,0,0,0\n0,0,0,0\n", "line 3, column 1 (t): '0' is earlier"},
       {"t,gx,gy,gz\n0,0,0,0\n5,0,nan,0\n", "line 3, column 3"},
       {"t,gx,gy,gz,ax,ay\n0,0,0,0,0,0\n", "no column named az"},
       {"0,0,9.8,0,0,0,0\n5,0,9.8,0,0,0,0\n", "accelerometer where the gyro belongs"},
       {"0,0,0,0,0\n5,0,0,0,0\n", "expected a time and three rates"},
       {"1.4E+18,0,0,0\n1.4E+18,0,0,0\n1.4E+18,0,0,0\n1.4E+18,0,0,0\n1.4E+18,0,0,0\n",
        "repeats most of its times"},
       {"tscale,0.001\nt,gx,gy,gz\n0,0,0,0\n5,0,0,0\n", "no gscale line"}}));
  CHECK_THROWS_MATCHES(imu(text), InputError, has_message(cause));
}

TEST_CASE_METHOD(Logs, "a log over the size limit is refused unread") {
  std::filesystem::resize_file(folder.write("large.csv", "t,gx,gy,gz\n"), std::uintmax_t{513} << 20);
  CHECK_THROWS_MATCHES(sensors::read_imu_log(folder / "large.csv", notes), InputError,
                       has_message("limit of 512 MB"));
  CHECK_THROWS_MATCHES(sensors::read_gps_log(folder / "large.csv", notes), InputError,
                       has_message("limit of 512 MB"));
}

TEST_CASE_METHOD(Logs, "each format of positions gives the same flight") {
  const std::string name = GENERATE("positions.csv", "brackets.srt", "parentheses.srt", "track.gpx");
  const GpsLog log = gps(read_file(samples / name));
  const bool is_relative = name == "parentheses.srt";
  REQUIRE(log.fixes.size() == 2);
  CHECK(is_at(log.fixes[1], 46.50001, 7.25002, is_relative ? 31.25 : 831.25));
  CHECK(log.fixes[1].time == Approx(name == "track.gpx" ? 1714555801 : 1).epsilon(1e-12));
  CHECK(log.heights == (is_relative ? HeightDatum::take_off : HeightDatum::absolute));
}

TEST_CASE_METHOD(Logs, "DJI's dialects put latitude, longitude and height in their places") {
  const std::string text =
      GENERATE("[latitude : 46.5] [longtitude : -7.25] [altitude: 30.5]",
               "HOME(7.1,46.1) 2020.01.01\nGPS(-7.25,46.5,16) BAROMETER:30.5\nISO:100 Shutter:60",
               "HOME(7.1,46.1)\nGPS(-7.25,46.5,16) Hb:30.5 Hs:2.0", "GPS(46.5,-7.25,0.0M) BAROMETER:30.5M",
               "RTK\u00A0(-7.25, 46.5, 20), H 30.5m");
  CAPTURE(text);
  const GpsFix fix = subtitle(text).fixes.at(0);
  CHECK(is_at(fix, 46.5, -7.25, 30.5));
  CHECK(fix.time == 62.5);
}

TEST_CASE_METHOD(Logs, "a faulty GPS log is refused with its cause") {
  CHECK_THROWS_MATCHES(subtitle("Good morning."), InputError, has_message("holds no position"));
  CHECK_THROWS_MATCHES(subtitle("[latitude: 0.000000] [longitude: 0.000000]"), InputError,
                       has_message("had no fix"));
  CHECK_THROWS_MATCHES(subtitle("[latitude: 465] [longitude: 7]"), InputError,
                       has_message("impossible position"));
  CHECK_THROWS_MATCHES(subtitle("[latitude: 46,5] [longitude: 7,25]"), InputError,
                       has_message("decimal commas"));
  CHECK_THROWS_MATCHES(gps("1\n0:1 --> 0:2\n"), InputError, has_message("line 2: expected times"));
  CHECK_THROWS_MATCHES(gps("<gpx>\n<trk></gpx>"), InputError, has_message("line 2: this is not valid XML"));
  CHECK_THROWS_MATCHES(gps("<gpx><rte><rtept lat='1' lon='2'/></rte></gpx>"), InputError,
                       has_message("not a route"));
  CHECK_THROWS_MATCHES(
      gps("<gpx><trk><trkseg><trkpt lat='1' lon='2'><time>1/2/2024</time></trkpt></trkseg></trk></gpx>"),
      InputError, has_message("the time `1/2/2024`"));
  CHECK_THROWS_MATCHES(gps("lat,lon\n1,2\n"), InputError, has_message("no column named time"));
}

TEST_CASE_METHOD(Logs, "an IMU's calibration is read from the camera's file, or found beside it") {
  const std::string kalibr = read_file(samples / "kalibr.yaml");
  const auto find = [&](const std::filesystem::path& camera) {
    return sensors::find_imu_calibration({{}, camera, {}}, notes);
  };
  const auto camera_of = [](const ImuCalibration& found, const Vec3d& point) {
    return found.camera_from_imu.value_or(SE3d()) * point;
  };
  SECTION("Kalibr") {
    folder.write("imu.yaml", "imu0:\n  accelerometer_noise_density: 0.01\n");
    const ImuCalibration found = find(folder.write("camchain.yaml", kalibr));
    CHECK(norm(camera_of(found, {1, 0, 0}) - Vec3d{0.05, 0.98, 0.01}) < 1e-9);
    CHECK((found.offset == -0.012 && found.force_noise == 0.01));
  }
  SECTION("EuRoC, whose sensors are each mounted on a body") {
    for (const char* sensor : {"cam0", "imu0"}) std::filesystem::create_directory(folder / sensor);
    folder.write("imu0/sensor.yaml", read_file(samples / "euroc_imu.yaml"));
    const ImuCalibration found = find(folder.write(
        "cam0/sensor.yaml", "sensor_type: camera\nT_BS:\n  data: [0,-1,0,0, 1,0,0,0, 0,0,1,0.5, 0,0,0,1]\n"));
    CHECK(norm(camera_of(found, {}) - Vec3d{0, -0.1, -0.5}) < 1e-9);
    CHECK(found.force_walk == 5e-3);
  }
  SECTION("two candidates are not chosen between") {
    for (const char* name : {"imucam-a.yaml", "imucam-b.yaml"}) folder.write(name, kalibr);
    CHECK_FALSE(find(folder.write("K.txt", "500 0 320\n0 500 240\n0 0 1\n")).camera_from_imu);
    CHECK_THAT(notes.at(0), Catch::Contains("name one with --imu-calibration"));
  }
  SECTION("a given file must be of use") {
    const auto given = [&](const char* text) {
      return sensors::find_imu_calibration({folder.write("a.yaml", text), {}, {}}, notes);
    };
    CHECK_THROWS_MATCHES(given("rate: 200\n"), InputError, has_message("says nothing of an IMU"));
    CHECK_THROWS_MATCHES(given("T_cam_imu: [2,0,0,0, 0,1,0,0, 0,0,1,0]\n"), InputError,
                         has_message("not a 4x4 matrix of a rotation"));
    CHECK_THROWS_MATCHES(given("T_cam_imu: [1,0,0,50, 0,1,0,0, 0,0,1,0]\n"), InputError,
                         has_message("give it in metres"));
  }
}

}  // namespace lktrack::test
