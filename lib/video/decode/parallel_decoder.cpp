#include "video/decode/parallel_decoder.hpp"

#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

#include "core/image_pool.hpp"
#include "video/decode/stream_decoder.hpp"

namespace lktrack::video {
namespace {

/// Says whether each run in turn is the software's or the hardware's.
class Turns {
 public:
  void share_with_hardware(double software_share) {
    share_ = software_share;
    credit_ = 0;
  }
  bool has_software() const { return share_ > 0; }
  bool is_software() const { return credit_ + share_ >= 1; }
  void advance() { credit_ += share_ - (is_software() ? 1 : 0); }

 private:
  double share_ = 1;
  double credit_ = 0;
};

class ParallelDecoder : public PictureStream {
 public:
  ParallelDecoder(PacketQueue& packets, const FrameLayout& layout, const LanePlan& plan, HardwareOffer offer)
      : packets_(packets), layout_(layout), plan_(plan), offer_(std::move(offer)) {
    const std::lock_guard lock(mutex_);
    for (int i = 0; i < plan.lanes; ++i) lanes_.emplace_back([this] { run_lane(nullptr); });
  }

  ~ParallelDecoder() override {
    {
      const std::lock_guard lock(mutex_);
      stopped_ = true;
    }
    packets_.source().cancel();
    room_.notify_all();
    turn_.notify_all();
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
        waiting_ -= room_for(picture);
        placed_ -= picture.is_placed ? 1 : 0;
        room_.notify_all();
        return picture;
      }
      if (run.failure) std::rethrow_exception(run.failure);
      runs_.pop_front();
      room_.notify_all();
    }
  }

  void offer_memory(const ImageAllocator& allocator) override {
    const std::lock_guard lock(mutex_);
    readers_memory_ = allocator;
  }

 private:
  struct Run {
    std::deque<Picture> pictures;
    bool in_software = true;
    bool done = false;
    std::exception_ptr failure;
  };

  /// The packets of the run that a lane is decoding.
  struct Claim {
    std::deque<Packet> packets;
    /// Held while the run is too long to take whole, and its packets come straight from the queue.
    std::unique_lock<std::mutex> reading;
  };

  /// In gray frames.
  static std::size_t room_for(const Picture& picture) { return picture.deep ? 3 : 1; }

  /// Returns the threads that a software decoder may have for the run, or 0 at the end.
  int claim_packets(Claim& claim) {
    const auto take = [&](std::size_t count) {
      for (std::optional<Packet> packet; count > 0 && (packet = packets_.pop()); --count) {
        claim.packets.push_back(std::move(*packet));
      }
    };
    take(1);
    take(packets_.run_length(plan_.shortest_run - 1).value_or(0));
    if (!at_cut()) return plan_.threads_for(SIZE_MAX);
    // Beside hardware, fewer runs are in software at a time, and the reader is soon at each.
    const int threads =
        claim.packets.empty() ? 0 : plan_.threads_for(claim.packets.size() * (on_hardware() ? 3 : 1));
    claim.reading.unlock();
    return threads;
  }

  bool at_cut() {
    const Packet* following = packets_.peek(0);
    const bool has_successor = plan_.lanes > 1 || offer_.open || on_hardware();
    return following == nullptr || (following->clean_start && has_successor);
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

  /// The reader has to copy what is not in its own memory, and cannot keep up with the hardware if that is
  /// every picture. But pinning its memory is slow, so only a long clip gets enough for all that may wait.
  void give_memory(Picture& picture) {
    constexpr std::size_t pictures_to_repay_pinning = 32;
    std::unique_lock lock(mutex_);
    const std::size_t earned = ++pictures_ / pictures_to_repay_pinning;
    if (readers_memory_ && pictures_ % pictures_to_repay_pinning == 0) pool_.free_one();
    picture.is_placed = readers_memory_ && placed_ <= plan_.frames_ahead / 3 + earned;
    placed_ += picture.is_placed ? 1 : 0;
    lock.unlock();
    picture.gray = picture.is_placed ? readers_memory_(layout_.width, layout_.height)
                                     : pool_(layout_.width, layout_.height);
  }

  /// False once the reader has gone. The first run never waits for the others to be read.
  bool hand_over(Run& run, Picture picture) {
    std::unique_lock lock(mutex_);
    waiting_ += room_for(picture);
    run.pictures.push_back(std::move(picture));
    if (&run == &runs_.front()) ready_.notify_one();
    room_.wait(lock, [&] {
      // The hardware's runs come later and fill up faster, and would take all the room from the software's.
      const bool gives_way = !run.in_software && runs_.front().in_software && !turns_.has_software();
      return stopped_ || waiting_ < plan_.frames_ahead / (gives_way ? 4 : 1) ||
             (&run == &runs_.front() && run.pictures.size() < 4);
    });
    return !stopped_;
  }

  /// Takes the next place of its kind in the order of runs, with the right to read that run's packets.
  Run* open_run(Claim& claim, bool in_software) {
    const auto is_over = [&] { return stopped_ || exhausted_ || (in_software && !turns_.has_software()); };
    const auto is_its_turn = [&] { return turns_.is_software() == in_software; };
    while (true) {
      std::unique_lock reading(read_mutex_);
      std::unique_lock lock(mutex_);
      if (is_over()) return nullptr;
      if (is_its_turn()) {
        turns_.advance();
        turn_.notify_all();
        claim.reading = std::move(reading);
        return &runs_.emplace_back(Run{{}, in_software, false, {}});
      }
      reading.unlock();
      turn_.wait(lock, [&] { return is_over() || is_its_turn(); });
    }
  }

  /// Starts the hardware's lanes if their time has come, and says so. Needs the right to read.
  bool accept_offer() {
    if (!offer_.open || packets_.popped() < offer_.after_packets || packets_.peek(0) == nullptr) return false;
    hardware_ = std::exchange(offer_.open, nullptr)();
    hardware_run_ = packets_.run_length(plan_.shortest_run).value_or(SIZE_MAX);
    add_hardware_lanes();
    if (!on_hardware()) return false;
    const std::lock_guard lock(mutex_);
    turns_.share_with_hardware(hardware_.software_share);
    return true;
  }

  /// Needs the right to read.
  void add_hardware_lanes() {
    const std::lock_guard lock(mutex_);
    if (stopped_ || hardware_.engines == 0) return;
    for (const int wanted = plan_.hardware_lanes(hardware_.engines, hardware_run_, packets_.popped());
         hardware_lanes_ < wanted; ++hardware_lanes_) {
      lanes_.emplace_back(
          [this, decoder = hardware_.make_decoder()]() mutable { run_lane(std::move(decoder)); });
    }
  }

  bool on_hardware() const { return hardware_lanes_ > 0; }

  /// False at the end of the packets, and once the reader has gone.
  bool decode_run(Run& run, Claim& claim, StreamDecoder& decoder, Converter& converter) {
    const int threads = claim_packets(claim);
    if (threads == 0) return false;
    decoder.resume(threads);
    while (std::optional<Picture> picture = decoder.next()) {
      if (picture->frame) {
        give_memory(*picture);
        converter.to_gray(*picture, picture->gray);
        picture->deep = converter.to_deep(*picture, picture->gray);
        picture->frame.reset();
      }
      if (!hand_over(run, std::move(*picture))) return false;
    }
    return true;
  }

  void run_lane(std::unique_ptr<HardwareDecoder> hardware) {
    const bool in_software = hardware == nullptr;
    Claim claim;
    Converter converter(layout_);
    StreamDecoder decoder(
        packets_.source().info(), {1, true}, [&] { return supply(claim); }, std::move(hardware));
    while (Run* run = open_run(claim, in_software)) {
      std::exception_ptr failure;
      bool goes_on = false;
      try {
        add_hardware_lanes();
        goes_on = accept_offer() || decode_run(*run, claim, decoder, converter);
      } catch (...) {
        failure = std::current_exception();
      }
      if (claim.reading) claim.reading.unlock();
      const std::lock_guard lock(mutex_);
      run->done = true;
      run->failure = failure;
      exhausted_ |= !goes_on;
      ready_.notify_one();
      if (exhausted_) turn_.notify_all();
    }
  }

  PacketQueue& packets_;
  const FrameLayout layout_;
  const LanePlan plan_;
  HardwareOffer offer_;  ///< Until it is taken up.
  Hardware hardware_;
  std::size_t hardware_run_ = 0;  ///< The length of its first run.
  int hardware_lanes_ = 0;
  ImagePool pool_;
  std::mutex read_mutex_;  ///< Guards packets_, offer_ and the hardware's three members.
  std::mutex mutex_;       ///< Guards the rest.
  std::condition_variable ready_;
  std::condition_variable room_;
  std::condition_variable turn_;
  Turns turns_;
  std::list<Run> runs_;
  ImageAllocator readers_memory_;
  std::size_t waiting_ = 0;
  std::size_t placed_ = 0;
  std::size_t pictures_ = 0;
  bool exhausted_ = false;
  bool stopped_ = false;
  std::vector<std::thread> lanes_;
};

std::unique_ptr<PictureStream> decode_alone(PacketQueue& packets, CodecOptions options,
                                            std::unique_ptr<HardwareDecoder> hardware) {
  return std::make_unique<StreamDecoder>(
      packets.source().info(), options, [&packets] { return packets.pop(); }, std::move(hardware));
}

}  // namespace

std::unique_ptr<PictureStream> decode_in_order(PacketQueue& packets, const AVFrame& sample,
                                               const DecodeBudget& budget) {
  return decode_alone(packets, {lone_decoder_threads(packets.source().info(), sample, budget), false},
                      nullptr);
}

std::unique_ptr<PictureStream> decode_for_gray(PacketQueue& packets, const FrameLayout& layout,
                                               const AVFrame& sample, const DecodeBudget& budget,
                                               const HardwareOffer& offer) {
  const StreamInfo& stream = packets.source().info();
  const LanePlan plan = plan_lanes(stream, sample, budget);
  if (plan.lanes > 1 || offer.open) {
    const std::optional<std::size_t> run = packets.run_length(plan.shortest_run);
    if (run && packets.peek(*run) != nullptr)
      return std::make_unique<ParallelDecoder>(packets, layout, plan, offer);
  }
  return decode_alone(packets, {lone_decoder_threads(stream, sample, budget), true},
                      offer.open && offer.after_packets == 0 ? offer.open().make_decoder() : nullptr);
}

}  // namespace lktrack::video
