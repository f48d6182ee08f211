#include "core/spool.hpp"

#include <catch2/catch.hpp>
#include <numeric>
#include <optional>

#include "core/errors.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

/// Sets TMPDIR until the end of the scope.
class TemporaryFolderSetting {
 public:
  explicit TemporaryFolderSetting(const std::filesystem::path& folder) {
    if (const char* value = std::getenv("TMPDIR")) before_ = value;
    setenv("TMPDIR", folder.c_str(), 1);
  }
  ~TemporaryFolderSetting() { before_ ? setenv("TMPDIR", before_->c_str(), 1) : unsetenv("TMPDIR"); }

 private:
  std::optional<std::string> before_;
};

}  // namespace

TEST_CASE("a spool gives back any part of what was appended") {
  std::vector<int> values(100'000), part(4);
  std::iota(values.begin(), values.end(), 0);
  const auto into_part = std::as_writable_bytes(std::span(part));
  Spool first;
  first.append(std::as_bytes(std::span(values)));
  first.read(7 * sizeof(int), into_part);
  CHECK(part == std::vector{7, 8, 9, 10});

  Spool spool = std::move(first);
  spool.append({});
  spool.append(std::as_bytes(std::span(values).first(2)));
  CHECK(spool.size() == 100'002 * sizeof(int));
  spool.read(99'998 * sizeof(int), into_part);
  CHECK(part == std::vector{99'998, 99'999, 0, 1});
  CHECK_THROWS_AS(spool.read(99'999 * sizeof(int), into_part), std::out_of_range);
}

TEST_CASE("a spool leaves no name in TMPDIR, and says when that folder is missing") {
  const ScratchFolder folder;
  {
    const TemporaryFolderSetting setting(folder.path());
    const Spool spool;
    CHECK(std::filesystem::is_empty(folder.path()));
  }
  const TemporaryFolderSetting setting(folder / "missing");
  CHECK_THROWS_MATCHES(Spool(), OutputError, has_message("missing: No such file or directory; set TMPDIR"));
}

}  // namespace lktrack::test
