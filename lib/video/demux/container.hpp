#pragma once

extern "C" {
#include <libavformat/avformat.h>
}

#include "video/av_log.hpp"
#include "video/demux/input_file.hpp"
#include "video/packet.hpp"

namespace lktrack::video {

/// A file that libavformat has opened, with the video stream to read. It can open nothing else.
class Container {
 public:
  /// Throws InputError unless the file holds video.
  Container(const std::filesystem::path& path, std::function<bool()> interrupted);

  AVFormatContext& format() const { return *format_; }
  AVStream& video() const { return *video_; }
  InputFile& file() { return file_; }
  DamageListener& listener() { return listener_; }
  /// Whether the format's first name is this, such as `mov` for MP4.
  bool is(std::string_view format_name) const;
  /// The time at which the header says that the last stream ends.
  std::optional<double> declared_end() const;
  /// Whether libavformat met an error on its way to the first packet.
  bool opened_badly() const { return opened_badly_; }
  /// The first and last entries of the video's index, if it has one. Reading Matroska's moves the place in
  /// the file.
  std::optional<std::pair<AVIndexEntry, AVIndexEntry>> index_ends();
  StreamInfo describe() const;

 private:
  struct Closer {
    void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  };

#if LIBAVFORMAT_VERSION_MAJOR >= 59
  using Kind = const AVInputFormat;
#else
  using Kind = AVInputFormat;
#endif

  Kind* probe(const std::filesystem::path& path);
  void open(Kind* kind);
  void choose_video();

  std::string name_;
  InputFile file_;
  DamageListener listener_;
  std::unique_ptr<AVFormatContext, Closer> format_;
  AVStream* video_ = nullptr;
  bool opened_badly_ = false;
};

}  // namespace lktrack::video
