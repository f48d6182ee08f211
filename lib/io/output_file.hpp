#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/file_names.hpp"

namespace lktrack::io {

/// A file that appears under its name only when it is complete. Until commit() it is a hidden file in the
/// same folder, removed if this object goes first. `-`, pipes and devices are written directly.
/// Every failure is an OutputError.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  /// Where the bytes go until commit(), for libraries that must open the file themselves.
  const std::filesystem::path& working_path() const { return hidden_.empty() ? path_ : hidden_; }
  bool is_stream() const { return hidden_.empty(); }

  /// Unbuffered: pass large pieces.
  void write(std::string_view bytes);
  void commit();
  /// Keeps unfinished work as `partial_path(path())`, and leaves an older file of the final name alone.
  void commit_partial();

 private:
  void publish(const std::filesystem::path& name);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< `path_` with links followed.
  std::filesystem::path hidden_;
  int descriptor_ = -1;
  bool replaces_ = false;
  std::size_t unflushed_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Creates a folder and its parents, or throws OutputError.
void make_folder(const std::filesystem::path& path);

/// A folder that is filled under a hidden name. commit() moves its files into the named folder, whose other
/// contents stay.
class OutputFolder {
 public:
  explicit OutputFolder(const std::filesystem::path& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// `name` is relative, and may have folders in it.
  void write(const std::filesystem::path& name, std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
  bool created_ = false;
};

}  // namespace lktrack::io
