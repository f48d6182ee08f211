#include "io/output_file.hpp"

#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::io {
namespace {

long count_entries(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_CASE("an older file stays as it is until the new one is committed") {
  const test::ScratchFolder folder;
  const auto path = folder.write("tracks.csv", "old");
  OutputFile(path).write("abandoned");
  CHECK(count_entries(folder.path()) == 1);

  OutputFile file(path);
  file.write("new");
  CHECK(test::read_file(path) == "old");
  SECTION("complete") {
    file.commit();
    CHECK(test::read_file(path) == "new");
    CHECK(count_entries(folder.path()) == 1);
  }
  SECTION("partial") {
    file.commit_partial();
    CHECK(test::read_file(path) == "old");
    CHECK(test::read_file(folder / "tracks.partial.csv") == "new");
  }
}

TEST_CASE("writing through a link keeps the link and the permissions") {
  namespace fs = std::filesystem;
  const test::ScratchFolder folder;
  const auto target = folder.write("target.csv", "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(target, folder / "link.csv");
  write_file(folder / "link.csv", "new");
  CHECK(fs::is_symlink(folder / "link.csv"));
  CHECK(test::read_file(target) == "new");
  CHECK(fs::status(target).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("places that cannot be written are output errors") {
  const test::ScratchFolder folder;
  CHECK_THROWS_AS(OutputFile(folder / "missing/tracks.csv"), OutputError);
  CHECK_THROWS_AS(OutputFile(folder.path()), OutputError);
  CHECK_THROWS_AS(OutputFile(folder / std::string(300, 'a')), OutputError);
  CHECK_THROWS_WITH(write_file("/dev/full", "text"), Catch::Contains("No space left"));
}

TEST_CASE("a folder gains its files only when committed and keeps its others") {
  const test::ScratchFolder folder;
  OutputFolder(folder / "abandoned").write("images/a.jpg", "a");
  CHECK(count_entries(folder.path()) == 0);

  folder.write("notes.txt", "mine");
  {
    OutputFolder output(folder.path());
    output.write("images/a.jpg", "a");
    CHECK_FALSE(std::filesystem::exists(folder / "images"));
    output.commit();
  }
  CHECK(test::read_file(folder / "images/a.jpg") == "a");
  CHECK(test::read_file(folder / "notes.txt") == "mine");
  CHECK(count_entries(folder.path()) == 2);
}

}  // namespace
}  // namespace lktrack::io
