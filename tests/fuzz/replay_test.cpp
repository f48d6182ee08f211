// The quick form of fuzzing, which needs no clang: the seed corpus, and a seeded series of mutations of it.

#include <array>
#include <catch2/catch.hpp>
#include <random>

#include "parsers.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

/// Replaces a few short spans by a byte, an awkward word, or another span.
std::string mutated(std::string bytes, std::mt19937& random) {
  constexpr std::array<std::string_view, 16> words = {
      "",  "0", "-", "1e308", "1e-320", "nan", "9223372036854775808", "\"", "\n", ",",
      "[", "{", ":", "#",     "null",   "\xFF"};
  for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t from = random() % (bytes.size() + 1), to = random() % (bytes.size() + 1);
    const std::array<std::string, 3> choices = {std::string(1, static_cast<char>(random())),
                                                std::string(words[random() % words.size()]),
                                                bytes.substr(from, random() % 40)};
    const std::string& choice = choices[random() % choices.size()];
    bytes.replace(to, random() % 4, choice);
  }
  return bytes;
}

/// Gives each file to the parsers: whole, cut short, and mutated. Returns how many were accepted whole.
int replay(const char* folder, int (*parse)(std::string_view)) {
  int accepted = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string bytes = read_file(entry.path());
    CAPTURE(entry.path());
    for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 40) {
      CAPTURE(size);
      REQUIRE_NOTHROW(parse(bytes.substr(0, size)));
    }
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
      const std::string mutant = mutated(bytes, random);
      CAPTURE(mutant);
      REQUIRE_NOTHROW(parse(mutant));
    }
    accepted += parse(bytes) > 0 ? 1 : 0;
  }
  return accepted;
}

}  // namespace

TEST_CASE("mutated calibrations are parsed or refused") {
  CHECK(replay("tests/calibration/files", fuzz::parse_as_calibrations) >= 22);
  CHECK(replay("tests/calibration/pairs", fuzz::parse_as_calibrations) == 5);
  CHECK(replay("tests/fuzz/corpus/calibrations", fuzz::parse_as_calibrations) == 0);
}

TEST_CASE("mutated lists of times are parsed or refused") {
  CHECK(replay("tests/fuzz/corpus/timestamps", fuzz::parse_as_timestamps) >= 5);
}

TEST_CASE("mutated tables and manifests are parsed or refused") {
  CHECK(replay("tests/fuzz/corpus/tables", fuzz::parse_as_tables) >= 6);
  CHECK(replay("tests/fuzz/corpus/manifests", fuzz::parse_as_manifests) >= 1);
}

TEST_CASE("mutated logs of an IMU and of GPS are parsed or refused") {
  CHECK(replay("tests/fuzz/corpus/telemetry", fuzz::parse_as_telemetry) >= 9);
}

TEST_CASE("mutated positions, names and packets are parsed or refused") {
  CHECK(replay("tests/fuzz/corpus/inputs", fuzz::parse_as_inputs) >= 1);
}

}  // namespace lktrack::test
