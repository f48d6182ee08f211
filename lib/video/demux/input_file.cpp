#include "video/demux/input_file.hpp"

extern "C" {
#include <libavformat/avio.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
}

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"

namespace lktrack::video {

std::string display_name(const std::filesystem::path& input) {
  return input == "-" ? "standard input" : input.string();
}

InputFile::InputFile(const std::filesystem::path& path, std::function<bool()> interrupted)
    : interrupted_(std::move(interrupted)) {
  if (path == "-" && isatty(STDIN_FILENO) != 0) {
    throw InputError("standard input is a terminal: pipe a video into lktrack, or name a file");
  }
  // Without O_NONBLOCK, opening a named pipe would wait for its writer and miss an interruption.
  descriptor_ = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor_ < 0) {
    const std::string cause = std::generic_category().message(errno);
    const bool is_url = path.string().find("://") != std::string::npos;
    throw InputError(fmt::format("cannot open {}: {}{}", display_name(path), cause,
                                 is_url ? "; inputs are local files, so download it first" : ""));
  }
  struct stat status {};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;

  constexpr int buffer_size = 1 << 16;
  const auto read_callback = [](void* self, std::uint8_t* buffer, int size) {
    return static_cast<InputFile*>(self)->read(buffer, size);
  };
  const auto seek_callback = [](void* self, std::int64_t offset, int whence) {
    return static_cast<InputFile*>(self)->seek(offset, whence);
  };
  io_ = avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(buffer_size)), buffer_size, 0, this,
                           read_callback, nullptr, is_pipe() ? nullptr : +seek_callback);
  if (io_ == nullptr) {
    if (descriptor_ != STDIN_FILENO) close(descriptor_);
    throw std::bad_alloc();
  }
}

InputFile::~InputFile() {
  av_freep(static_cast<void*>(&io_->buffer));
  avio_context_free(&io_);
  if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

int InputFile::read(std::uint8_t* buffer, int size) {
  while (true) {
    if (is_pipe()) {
      if (interrupted_ && interrupted_()) cancel();
      if (cancelled_) return AVERROR_EOF;
      pollfd waiting{descriptor_, POLLIN, 0};
      if (poll(&waiting, 1, 50) <= 0) continue;
    }
    const ssize_t count = ::read(descriptor_, buffer, size);
    if (count > 0) return static_cast<int>(count);
    if (count == 0) return AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
}

std::int64_t InputFile::seek(std::int64_t offset, int whence) const {
  if ((whence & AVSEEK_SIZE) != 0) return size_;
  const off_t position = lseek(descriptor_, offset, whence & ~AVSEEK_FORCE);
  return position < 0 ? AVERROR(errno) : position;
}

}  // namespace lktrack::video
