#include <algorithm>

#include "io/calibration/plain_text.hpp"
#include "parsers.hpp"
#include "video/demux/clean_starts.hpp"
#include "video/options.hpp"
#include "video/sequence/image_list.hpp"
#include "video/sequence/image_packets.hpp"

namespace lktrack::fuzz {
namespace {

void as_position(std::string_view bytes) {
  const video::Position position = video::parse_position(bytes);
  expect(position.frame >= 0 && position.seconds >= 0, "a position is not negative");
}

/// The first line is the pattern, and the others are a folder's names.
void check_as_names(std::string_view bytes) {
  const std::vector<std::string_view> lines = io::split_lines(bytes);
  if (lines.empty()) return;
  const video::ImageList list =
      video::choose_sequence({lines.begin() + 1, lines.end()}, std::string(lines[0]));
  expect(list.positions.size() == list.files.size() &&
             std::ranges::adjacent_find(list.positions, std::greater_equal()) == list.positions.end(),
         "each image has a frame of its own");
}

void check_as_packet(std::string_view bytes) {
  std::vector<std::uint8_t> copy(bytes.begin(), bytes.end());
  AVPacket packet{};
  AVCodecParameters codec{};
  packet.data = codec.extradata = copy.data();
  packet.size = codec.extradata_size = static_cast<int>(copy.size());
  for (const AVCodecID id : {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC}) {
    codec.codec_id = id;
    video::CleanStartFinder(codec).is_clean_start(packet);
  }
  video::image_codec(packet);
  expect(video::exif_orientation(copy).value_or(video::Orientation{}).rotation % 90 == 0,
         "turns are quarters");
}

}  // namespace

int parse_as_inputs(std::string_view bytes) {
  check_as_names(bytes);
  check_as_packet(bytes);
  return accepts(as_position, bytes);
}

}  // namespace lktrack::fuzz
