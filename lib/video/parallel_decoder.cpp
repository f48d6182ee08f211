#include "video/parallel_decoder.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>

#include "video/image_pool.hpp"
#include "video/stream_decoder.hpp"

namespace lktrack::video {
namespace {

constexpr int max_codec_threads = 16;

/// How a budget is spent. A lane is a thread with a decoder of its own.
struct LanePlan {
  int lanes = 1;
  int threads = 1;               ///< For all lanes' decoders together.
  std::size_t shortest_run = 1;  ///< Draining a decoder idles its threads, so short GOPs are joined.
  std::size_t frames_ahead = 1;  ///< Gray frames that may wait for the reader.

  /// The lanes that runs of this length keep busy. Those behind the first are half done on average.
  int busy_lanes(std::size_t run) const {
    return static_cast<int>(
        std::clamp<std::size_t>(1 + 2 * frames_ahead / std::max<std::size_t>(run, 1), 1, lanes));
  }
  int threads_for(std::size_t run) const {
    return std::min((threads + busy_lanes(run) - 1) / busy_lanes(run), max_codec_threads);
  }
};

/// A decoded frame with the motion vectors and padding that go with it.
std::size_t codec_frame_bytes(const AVFrame& sample) {
  const int bytes =
      av_image_get_buffer_size(static_cast<AVPixelFormat>(sample.format), sample.width, sample.height, 1);
  return static_cast<std::size_t>(std::max(bytes, 1)) * 3 / 2;
}

LanePlan plan_lanes(const StreamInfo& stream, const AVFrame& sample, const DecodeBudget& budget, bool nvdec) {
  constexpr int threads_a_lane = 3, reference_frames = 7, nvdec_lanes = 6;
  const bool intra = stream.is_still || is_intra_only(stream.codec->codec_id);
  const std::size_t lane_bytes =
      codec_frame_bytes(sample) * (intra || nvdec ? 3 : reference_frames + threads_a_lane);
  const int wanted = nvdec   ? std::min(budget.threads, nvdec_lanes)
                     : intra ? budget.threads
                             : budget.threads * 3 / 8;
  LanePlan plan;
  plan.lanes = std::max(1, std::min<int>(wanted, static_cast<int>(budget.memory / 2 / lane_bytes)));
  plan.threads = intra || nvdec ? plan.lanes : budget.threads * 9 / 8;
  plan.shortest_run = intra ? 2 : 24;
  const std::size_t left = budget.memory - std::min(budget.memory, plan.lanes * lane_bytes);
  const std::size_t gray_bytes = static_cast<std::size_t>(sample.width) * sample.height;
  plan.frames_ahead = std::clamp<std::size_t>(left / gray_bytes, 1, plan.lanes * (intra ? 4 : 150));
  return plan;
}

class ParallelDecoder : public PictureStream {
 public:
  ParallelDecoder(PacketQueue& packets, const FrameLayout& layout, const LanePlan& plan, NvdecDevice nvdec)
      : packets_(packets),
        layout_(layout),
        plan_(plan),
        nvdec_(std::move(nvdec)),
        pool_(layout.width, layout.height) {
    for (int i = 0; i < plan.lanes; ++i) lanes_.emplace_back([this] { run_lane(); });
  }

  ~ParallelDecoder() override {
    {
      const std::lock_guard lock(mutex_);
      stopped_ = true;
    }
    packets_.source().cancel();
    room_.notify_all();
    for (std::thread& lane : lanes_) lane.join();
  }

  std::optional<Picture> next() override {
    std::unique_lock lock(mutex_);
    while (true) {
      ready_.wait(lock, [&] {
        return runs_.empty() ? exhausted_ : !runs_.front().pictures.empty() || runs_.front().done;
      });
      if (runs_.empty()) return {};
      Run& run = runs_.front();
      if (!run.pictures.empty()) {
        Picture picture = std::move(run.pictures.front());
        run.pictures.pop_front();
        if (waiting_-- >= plan_.frames_ahead) room_.notify_all();
        return picture;
      }
      if (run.failure) std::rethrow_exception(run.failure);
      runs_.pop_front();
      room_.notify_all();
    }
  }

 private:
  struct Run {
    std::deque<Picture> pictures;
    bool done = false;
    std::exception_ptr failure;
  };

  /// The packets of the run that a lane is decoding.
  struct Claim {
    std::deque<Packet> packets;
    /// Held while the run is too long to take whole, and its packets come straight from the queue.
    std::unique_lock<std::mutex> reading;
  };

  /// Returns the run's length: 0 at the end, and SIZE_MAX if it is too long to take whole.
  std::size_t claim_packets(Claim& claim) {
    const auto take = [&](std::size_t count) {
      for (std::optional<Packet> packet; count > 0 && (packet = packets_.pop()); --count) {
        claim.packets.push_back(std::move(*packet));
      }
    };
    take(1);
    take(packets_.run_length(plan_.shortest_run - 1).value_or(0));
    if (!at_cut()) return SIZE_MAX;
    claim.reading.unlock();
    return claim.packets.size();
  }

  bool at_cut() {
    const Packet* following = packets_.peek(0);
    return following == nullptr || following->clean_start;
  }

  std::optional<Packet> supply(Claim& claim) {
    if (!claim.packets.empty()) {
      Packet packet = std::move(claim.packets.front());
      claim.packets.pop_front();
      return packet;
    }
    if (claim.reading && at_cut()) claim.reading.unlock();
    return claim.reading ? packets_.pop() : std::nullopt;
  }

  /// False once the reader has gone. The first run never waits for the others to be read.
  bool hand_over(Run& run, Picture picture) {
    std::unique_lock lock(mutex_);
    run.pictures.push_back(std::move(picture));
    ++waiting_;
    if (&run == &runs_.front()) ready_.notify_one();
    room_.wait(lock, [&] {
      return stopped_ || waiting_ < plan_.frames_ahead || (&run == &runs_.front() && run.pictures.size() < 4);
    });
    return !stopped_;
  }

  /// Takes the next place in the order of runs, with the right to read that run's packets.
  Run* open_run(Claim& claim) {
    claim.reading = std::unique_lock(read_mutex_);
    const std::lock_guard lock(mutex_);
    return stopped_ || exhausted_ ? nullptr : &runs_.emplace_back();
  }

  void run_lane() {
    Claim claim;
    Converter converter(layout_);
    StreamDecoder decoder(packets_.source().info(), {1, true, nvdec_}, [&] { return supply(claim); });
    while (Run* run = open_run(claim)) {
      std::exception_ptr failure;
      std::size_t length = 0;
      try {
        length = claim_packets(claim);
        if (length > 0) decoder.resume(nvdec_ ? 1 : plan_.threads_for(length));
        while (std::optional<Picture> picture = length > 0 ? decoder.next() : std::nullopt) {
          if (picture->frame) {
            picture->gray = pool_.take();
            converter.to_gray(*picture, picture->gray);
            picture->frame.reset();
          }
          if (!hand_over(*run, std::move(*picture))) return;
        }
      } catch (...) {
        failure = std::current_exception();
      }
      if (claim.reading) claim.reading.unlock();
      const std::lock_guard lock(mutex_);
      run->done = true;
      run->failure = failure;
      exhausted_ |= length == 0 || failure;
      ready_.notify_one();
    }
  }

  PacketQueue& packets_;
  const FrameLayout layout_;
  const LanePlan plan_;
  const NvdecDevice nvdec_;
  ImagePool pool_;
  std::mutex read_mutex_;  ///< Guards packets_.
  std::mutex mutex_;       ///< Guards the rest.
  std::condition_variable ready_;
  std::condition_variable room_;
  std::list<Run> runs_;
  std::size_t waiting_ = 0;
  bool exhausted_ = false;
  bool stopped_ = false;
  std::vector<std::thread> lanes_;
};

}  // namespace

std::unique_ptr<PictureStream> decode_in_order(PacketQueue& packets, const AVFrame& sample,
                                               const DecodeBudget& budget, CodecOptions options) {
  const StreamInfo& stream = packets.source().info();
  const auto affordable =
      static_cast<int>(std::min<std::size_t>(budget.memory / codec_frame_bytes(sample), 1000));
  options.threads = options.nvdec || stream.frames == 1
                        ? 1
                        : std::min({budget.threads, std::max(affordable, 2), max_codec_threads});
  return std::make_unique<StreamDecoder>(stream, options, [&packets] { return packets.pop(); });
}

std::unique_ptr<PictureStream> decode_for_gray(PacketQueue& packets, const FrameLayout& layout,
                                               const AVFrame& sample, const DecodeBudget& budget,
                                               const NvdecDevice& nvdec) {
  const LanePlan plan = plan_lanes(packets.source().info(), sample, budget, nvdec != nullptr);
  if (plan.lanes > 1) {
    const std::optional<std::size_t> run = packets.run_length(plan.shortest_run);
    if (run && packets.peek(*run) != nullptr)
      return std::make_unique<ParallelDecoder>(packets, layout, plan, nvdec);
  }
  return decode_in_order(packets, sample, budget, {1, true, nvdec});
}

}  // namespace lktrack::video
