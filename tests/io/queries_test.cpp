#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "io/query_table.hpp"
#include "io/text.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::io {
namespace {

std::vector<Query> queries_in(const std::string& text) {
  const test::ScratchFolder folder;
  std::ofstream(folder / "queries.csv") << text;
  return read_queries(folder / "queries.csv");
}

TEST_CASE("rows that share an id or a name are keys of one point") {
  const std::vector<Query> queries = queries_in(
      "Name;Track ID;Frame;X;Y\nball;;3;1,5;2\n;;;5;6\nball;0;9;3;4\n;0;12;7;8\n#1;;;9;9\n# a "
      "remark;;;1;1\n");
  REQUIRE(queries.size() == 3);
  CHECK(queries[0].name == "ball");
  REQUIRE(queries[0].keys.size() == 3);
  CHECK(queries[0].keys[0].pixel[0] == 1.5);
  CHECK(queries[0].keys[2].frame == 12);
  CHECK(queries[1].track_id == 1);
  CHECK_FALSE(queries[1].keys.at(0).frame);
  CHECK(queries[2].name == "#1");
}

TEST_CASE("ids and names that disagree are refused by line") {
  CHECK_THROWS_MATCHES(queries_in("track_id,name,x,y\n1,a,0,0\n2,a,0,0\n"), InputError,
                       test::has_message("line 3: 'a' names both track_id 1 and 2"));
  CHECK_THROWS_MATCHES(queries_in("track_id,name,x,y\n1,a,0,0\n1,b,0,0\n"), InputError,
                       test::has_message("line 3: track_id 1 is named both"));
  CHECK_THROWS_MATCHES(queries_in("x,y\n"), InputError, test::has_message("no points"));
}

TEST_CASE("a table from another program is not misread") {
  CHECK(queries_in("id,frame,x,y\n5,0,1,1\n5,1,2,2\n").at(0).keys.size() == 2);
  CHECK_THROWS_MATCHES(queries_in("t (s),x,y\n0.5,1,1\n"), InputError,
                       test::has_message("times but no frames"));
}

TEST_CASE("a name is written as text, and reads back the same") {
  CHECK(csv_text("left knee") == "left knee");
  CHECK(csv_text("=1+1") == "'=1+1");
  for (const std::string name : {"@a", "-1", "'=b", "'c", " +d ", "say \"e\", f", "two\nlines"})
    CHECK(queries_in("x,y,name\n1,2," + csv_text(name) + "\n").at(0).name == name);
}

}  // namespace
}  // namespace lktrack::io
