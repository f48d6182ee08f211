#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

struct AVIOContext;

namespace lktrack::video {

/// An input as messages name it.
std::string display_name(const std::filesystem::path& input);

/// A file or pipe that FFmpeg reads through callbacks, so that it never interprets a name.
class InputFile {
 public:
  /// `-` is standard input. Throws InputError.
  InputFile(const std::filesystem::path& path, std::function<bool()> interrupted);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  AVIOContext* io() const { return io_; }
  bool is_pipe() const { return size_ < 0; }
  /// Ends a wait for a pipe, from any thread.
  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

 private:
  int read(std::uint8_t* buffer, int size);
  std::int64_t seek(std::int64_t offset, int whence) const;

  int descriptor_ = -1;
  std::int64_t size_ = -1;
  std::function<bool()> interrupted_;
  std::atomic<bool> cancelled_ = false;
  AVIOContext* io_ = nullptr;
};

}  // namespace lktrack::video
