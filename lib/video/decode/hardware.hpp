#pragma once

// A video engine is only a faster way to the same pixels. Whatever it declines is decoded in software.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "video/av.hpp"

namespace lktrack::video {

class HardwareDecoder {
 public:
  struct Result {
    bool decoded = false;
    std::optional<std::int64_t> damaged;  ///< If it was not, the packet that is known to be the reason.
    /// The pictures that are now due, each with its packet's number as its pts. They have only a luma plane.
    std::vector<AvPointer<AVFrame>> shown;
  };

  virtual ~HardwareDecoder() = default;

  /// Null asks for the remaining pictures. After that, or after a failure, the next packet must be a clean
  /// start.
  virtual Result decode(const AVPacket* packet, std::int64_t number) = 0;
};

/// A device that is ready for one stream.
struct Hardware {
  int engines = 0;  ///< The decoders that it can run side by side; 0 if there is no device.
  std::function<std::unique_ptr<HardwareDecoder>()> make_decoder;
  /// The share of the runs that stays in software, evenly spread, for a device that is no faster than the
  /// cores.
  double software_share = 0;
};

/// A device that is opened only if the clip goes on for long enough.
struct HardwareOffer {
  std::function<Hardware()> open;  ///< Empty if nothing is offered.
  /// It takes over at the first cut after this many packets. Since the place does not depend on who is ready
  /// first, neither does the result for a damaged stream, on which decoders may disagree.
  std::int64_t after_packets = 0;
};

}  // namespace lktrack::video
