#include <catch2/catch.hpp>

#include "parsers.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

/// Gives each file to the parsers, whole and cut short at many places. Returns how many were accepted whole.
int replay(const char* folder, int (*parse)(std::string_view)) {
  int accepted = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string bytes = read_file(entry.path());
    for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 40) {
      CAPTURE(entry.path(), size);
      REQUIRE_NOTHROW(parse(bytes.substr(0, size)));
    }
    CAPTURE(entry.path());
    accepted += parse(bytes) > 0 ? 1 : 0;
  }
  return accepted;
}

}  // namespace

TEST_CASE("the corpus of inputs is parsed or refused") {
  CHECK(replay("tests/calibration/files", fuzz::parse_as_inputs) >= 15);
  CHECK(replay("tests/fuzz/corpus/inputs", fuzz::parse_as_inputs) >= 5);
}

TEST_CASE("the corpus of tables is parsed or refused") {
  CHECK(replay("tests/fuzz/corpus/tables", fuzz::parse_as_tables) >= 7);
}

}  // namespace lktrack::test
