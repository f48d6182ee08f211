#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>
#include <vector>

#include "core/errors.hpp"
#include "core/file_names.hpp"

namespace lktrack::io {
namespace fs = std::filesystem;
namespace {

std::string_view advice_for(int error) {
  if (error == ENOENT) return "; create its folder first";
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) return "; free some space or write elsewhere";
  if (error == EPIPE) return "; the program reading it has stopped";
  return "; choose another place";
}

[[noreturn]] void fail_to_write(const fs::path& path, int error) {
  throw OutputError(fmt::format("cannot write {}: {}{}", path == "-" ? "to standard output" : path.string(),
                                std::generic_category().message(error), advice_for(error)));
}

/// Random, since machines that share a folder also share process ids.
std::string hidden_name() {
  std::random_device random;
  return fmt::format(".lktrack-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), target_(path_) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists ? access(path_.c_str(), W_OK) != 0 : errno != ENOENT) fail(errno);
    if (exists) target_ = fs::canonical(path_);
    hidden_ = target_.parent_path() / hidden_name();
    descriptor_ = open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    replaces_ = exists;
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  unflushed_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
  // Linux sends a file to the disk before it lets it replace another. Begun early, that costs no time.
  constexpr std::size_t flush_bytes = 8 << 20;
  if (!replaces_ || unflushed_ < flush_bytes) return;
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  unflushed_ = 0;
}

void OutputFile::commit() {
  publish(target_);
}

void OutputFile::commit_partial() {
  publish(partial_path(target_));
}

void OutputFile::publish(const fs::path& name) {
  // Network file systems report a full disk only here.
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (!hidden_.empty() && rename(hidden_.c_str(), name.c_str()) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  fail_to_write(path_, error);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to_write(path, error.value());
}

OutputFolder::OutputFolder(const fs::path& path) : path_(path), hidden_(path / hidden_name()) {
  std::error_code ignored;
  created_ = !fs::exists(path_, ignored);
  make_folder(path_);
  if (mkdir(hidden_.c_str(), 0777) != 0) fail_to_write(path_, errno);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
  if (created_) fs::remove(path_, ignored);  // Succeeds only if it stayed empty.
}

void OutputFolder::write(const fs::path& name, std::string_view bytes) {
  make_folder((hidden_ / name).parent_path());
  write_file(hidden_ / name, bytes);
}

void OutputFolder::commit() {
  const std::vector<fs::directory_entry> entries(fs::recursive_directory_iterator(hidden_), {});
  for (const fs::directory_entry& entry : entries) {
    const fs::path name = path_ / entry.path().lexically_relative(hidden_);
    if (entry.is_directory()) {
      make_folder(name);
    } else if (rename(entry.path().c_str(), name.c_str()) != 0) {
      fail_to_write(name, errno);
    }
  }
}

}  // namespace lktrack::io
