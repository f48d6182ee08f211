#include <catch2/catch.hpp>

#include "io/result_reader.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::io {
namespace {

std::vector<SeedPoint> points_in(const std::string& text) {
  const test::ScratchFolder folder;
  return read_points(folder.write("points.csv", text));
}

ResultFile result_in(const std::string& text, const char* name = "result.txt") {
  const test::ScratchFolder folder;
  return read_result(folder.write(name, text));
}

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(), "track_id,x,y\n7,1.5,-2\n8,30,40.25\n", "track_id,x,y\r\n7,1.5,-2\r\n8,30,40.25",
      "track_id,x,y\r7,1.5,-2\r8,30,40.25\r", "\xEF\xBB\xBFtrack_id;x;y\n7;1,5;-2\n8;30;40,25\n",
      "Y\tX\tTrack ID\n-2\t1,5\t7\n40,25\t30\t8\n", "sep=;\nTRACK_ID;X (px);Y (px)\n7;1.5;−2\n8;30;40.25\n",
      "\"track_id\",\"x\",\"y\",\"note\"\n\"7\",\"1,5\",\"-2\",\"a, \"\"b\"\"\nc\"\n8,30,\"40,25\",\n",
      "The x and y of 5\" markers\n,,\n\ntrack_id , x , y ,,\n\n 7 , 1.5 , -2 ,,\n,,,,\n8,30,40.25\n\n",
      "# track_id x y\n7.000e+00  1.5e0 -2\n# a remark\n8.0 +30 40.25\n",
      ",track_id,x,y\n0,7,1.5,-2\n,track_id,x,y\n1,8,30,40.25\n");
  INFO(text);
  const std::vector<SeedPoint> points = points_in(text);
  REQUIRE(points.size() == 2);
  CHECK(std::tuple(points[0].track_id, points[0].x, points[0].y) == std::tuple(7, 1.5F, -2.0F));
  CHECK(std::tuple(points[1].track_id, points[1].x, points[1].y) == std::tuple(8, 30.0F, 40.25F));
}

TEST_CASE("a point's id and frame and guess are each optional") {
  const auto points = points_in("x,y,track_id,frame,guess_x,guess_y\n1,2,,,,\n3,4,4000000000,5,6,7\n");
  REQUIRE(points.size() == 2);
  CHECK_FALSE((points[0].track_id || points[0].frame || points[0].guess));
  CHECK(points[1].track_id == 4'000'000'000);
  CHECK(points[1].frame == 5);
  CHECK(points[1].guess == std::array{6.0F, 7.0F});
}

TEST_CASE("a bad table is refused with its place and cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "is empty"},
      {"x,y\n", "no points"},
      {"1,2\n3,4\n", "no header line with x,y"},
      {"x,X,y\n1,2,3\n", "two columns named x"},
      {"title\n\nx,y\n1,2\n3,abc\n", "line 5, column 2 (y): 'abc'"},
      {"x,y\nnan,2\n", "line 2, column 1 (x): 'nan'"},
      {"x,y\n#DIV/0!,2\n3,4\n", "line 2, column 1 (x): '#DIV/0!'"},
      {"x;y\n1;2\n#N/A;4\n", "line 3, column 1 (x): '#N/A'"},
      {"x,y\n1,1e30\n", "out of range"},
      {"x,y\n1\n", "line 2, column 2 (y): the value is missing"},
      {"x,y\n1,5,2,5\n", "decimal commas"},
      {"x;y\n1.5;1,234\n", "ambiguous"},
      {"x,y\n\"1,2\n3,4\n", "line 2: a quote is never closed"},
      {"x,y,track_id\n1,2,3\n4,5,3\n", "line 3, column 3 (track_id): '3' is used twice"},
      {"x,y,frame\n1,2,1.5\n", "not a whole number"},
      {"x,y,frame\n1,2,-1\n", "negative"},
      {"x,y,guess_x\n1,2,3\n", "guess_y"},
      {std::string("\xFF\xFEx\0,\0y\0", 8), "UTF-8"},
  }));
  INFO(text);
  CHECK_THROWS_WITH(points_in(text), Catch::Contains("points.csv") && Catch::Contains(message));
}

TEST_CASE("tracks may come in any order but not twice") {
  const TrackTable tracks =
      result_in("track_id,frame,x,y\n9,1,1,1\n9,0,2,2\n4,1,3,3\n").tracks.value_or(TrackTable{});
  REQUIRE(tracks.frames.size() == 2);
  CHECK(tracks.frames[0].observations.at(0).x == 2);
  CHECK(tracks.frames[1].observations.at(0).track_id == 4);
  CHECK_FALSE(tracks.has_times);
  CHECK_THROWS_WITH(result_in("track_id,frame,x,y\n9,1,1,1\n9,1,2,2\n"),
                    Catch::Contains("track 9 is in frame 1 twice"));
}

TEST_CASE("what is not a result is refused by name") {
  CHECK_THROWS_WITH(result_in("1 2 3 4 5\n"), Catch::Contains("TUM has 8"));
  CHECK_THROWS_WITH(result_in("0 1 2 x 0 0 0 1\n"), Catch::Contains("line 1, column 4"));
  CHECK_THROWS_WITH(result_in("0 1 2 3 0 0 0 0\n"), Catch::Contains("length 1"));
  CHECK_THROWS_WITH(result_in("1 2 3 4 5 6 7 8 9 10 11 12\n"), Catch::Contains("not a rotation"));
  CHECK_THROWS_WITH(result_in("{\"format_version\":1,\n\"frames\":[", "a.json"), Catch::Contains("line 2"));
  CHECK_THROWS_WITH(result_in(R"({"format_version":99})", "a.json"), Catch::Contains("newer"));
  CHECK_THROWS_WITH(result_in(std::string(100'000, '['), "a.json"), Catch::Contains("nested"));
}

}  // namespace
}  // namespace lktrack::io
