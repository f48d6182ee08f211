#include "video/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/errors.hpp"
#include "video/convert/planes.hpp"
#include "video/convert/stretch.hpp"
#include "video/masks.hpp"
#include "video/timing/frame_range.hpp"

namespace lktrack::video {

class Source::Implementation {
 public:
  Implementation(const std::filesystem::path& input, const Options& options)
      : options_(options),
        clip_(input, options),
        range_(options, clip_),
        timeline_(clip_.info().fps, clip_.stream().declares_length),
        converter_(clip_.layout()),
        stretch_(options.live),
        info_(clip_.info()) {
    info_.fps = range_.fps();
    info_.declared_frames = range_.expected_frames();
    const std::optional<Position>& start = range_.start();
    if (start) clip_.skip_before(*start);
    if (!start && range_.most_frames()) clip_.limit_threads_to(*range_.most_frames());
    clip_.choose_hardware(options, range_.most_frames());
    if (options.mask.empty()) return;
    masks_.emplace(options, info_, start ? start->frame : 0);
    if (masks_->hides_all()) {
      clip_.warnings().push_back(
          fmt::format("the mask {} is all black, so nothing is tracked; white marks what to track, and "
                      "transparency is ignored",
                      options.mask.string()));
    }
    const std::optional<std::int64_t> count = masks_->count();
    if (count && range_.last_position() >= count) {
      throw InputError(
          fmt::format("{} has {} masks but {} has {} frames; give one for each frame, or a single image",
                      options.mask.string(), *count, name(), clip_.stream().frames.value_or(0)));
    }
  }

  const ClipInfo& info() const { return info_; }
  const std::vector<std::string>& warnings() { return clip_.warnings(); }
  const std::string& damage() const { return damage_; }
  std::int64_t least_memory() const { return clip_.least_memory(range_.most_frames()); }
  void limit_memory(std::size_t bytes) { clip_.limit_memory(bytes); }
  const std::vector<SkippedFrame>& skipped() const { return skipped_; }
  void set_allocator(ImageAllocator allocator) {
    allocator_ = std::move(allocator);
    if (pictures_) pictures_->offer_memory(allocator_);
  }

  std::optional<Frame> read() {
    while (stretch_.wants_frame()) {
      std::shared_ptr<const Luma> deep;
      std::optional<Frame> frame = read_plain(&deep);
      if (!frame) break;
      stretch_.push(std::move(*frame), deep.get());
    }
    std::optional<Frame> frame = stretch_.pop();
    if (frame && stretch_.first_stretched() == frame->index) {
      clip_.warnings().push_back(fmt::format(
          "{} uses only a narrow range of gray at frame {}; such frames are stretched for tracking", name(),
          frame->index));
    }
    return frame;
  }

  /// Fills `deep` too, unless that is null.
  std::optional<Frame> read_plain(std::shared_ptr<const Luma>* deep) {
    std::optional<Placed> next = next_wanted(false);
    if (!next) return {};
    Frame frame{next->index, next->time, std::move(next->picture.gray), {}};
    if (masks_) frame.mask = masks_->at(next->index - options_.first_frame);
    if (masks_ && frame.mask.empty()) {
      stop(fmt::format("{} has no mask for frame {}, so tracking stopped there", options_.mask.string(),
                       frame.index));
      return {};
    }
    if (frame.image.empty()) {
      frame.image =
          allocator_ ? allocator_(info_.width, info_.height) : allocate_image(info_.width, info_.height);
      converter_.to_gray(next->picture, frame.image);
      if (deep != nullptr) next->picture.deep = converter_.to_deep(next->picture, frame.image);
    } else if (allocator_ && !next->picture.is_placed) {
      const GrayImage decoded = std::exchange(frame.image, allocator_(info_.width, info_.height));
      std::memcpy(frame.image.pixels.get(), decoded.pixels.get(), decoded.size());
    }
    if (deep != nullptr) *deep = std::move(next->picture.deep);
    return frame;
  }

  std::optional<ColourFrame> read_colour(const std::function<bool(std::int64_t)>& wanted) {
    while (const std::optional<Placed> next = next_wanted(true)) {
      if (wanted && !wanted(next->index)) continue;
      if (!next->picture.frame) throw std::logic_error("a Source gives either gray or colour frames");
      ColourFrame frame{next->index, next->time, info_.width, info_.height,
                        std::vector<std::uint8_t>(std::size_t{3} * info_.width * info_.height)};
      converter_.to_bgr(next->picture, frame.bgr.data());
      return frame;
    }
    return {};
  }

  std::optional<PlanarFrame> read_planes() {
    std::optional<Placed> next = next_wanted(true);
    if (!next) return {};
    if (!planes_) {
      planes_.emplace(next->picture, clip_.layout(), info_.pixel_aspect, info_.fps);
      if (is_interlaced(*next->picture.frame))
        clip_.warnings().push_back(fmt::format(
            "the video gets one field of each frame of {}; to keep both, deinterlace it first", name()));
      if (planes_->source_bits() > planes_->format().bits) {
        clip_.warnings().push_back(fmt::format("{} has {} bits a sample, and the video gets {}", name(),
                                               planes_->source_bits(), planes_->format().bits));
      }
    }
    return PlanarFrame{next->index, next->time, clock_origin_.value_or(0) + last_.time, &planes_->format(),
                       planes_->convert(std::move(next->picture))};
  }

 private:
  struct Placed {
    Picture picture;
    std::int64_t index = 0;
    double time = 0;
  };

  const std::string& name() const { return clip_.stream().name; }

  std::optional<Placed> next_wanted(bool colour) {
    if (!pictures_ && !ended_) {
      pictures_ = clip_.decode(colour);
      pictures_->offer_memory(allocator_);
    }
    while (!ended_) {
      std::optional<Picture> picture = pictures_->next();
      if (!picture) {
        reach_end();
        break;
      }
      const std::optional<Place> place = timeline_.place(*picture);
      if (!place) continue;
      last_ = *place;
      if (!clock_origin_ && picture->stamp.time) clock_origin_ = *picture->stamp.time - place->time;
      if (range_.is_before(*place)) {
        timeline_.forgive();
        continue;
      }
      const std::int64_t index = place->position + options_.first_frame;
      const std::optional<double> time = range_.time_of(*place);
      if (range_.is_after(*place)) {
        stop({});
      } else if (!time) {
        stop(fmt::format("{} has no time for frame {}, so tracking stopped there",
                         options_.timestamps.string(), index));
      } else {
        note_changes(*picture, index);
        if (!colour) note_decoder(*picture, index);
        ++delivered_;
        return Placed{std::move(*picture), index, *time};
      }
    }
    return {};
  }

  void note_changes(const Picture& picture, std::int64_t index) {
    const auto sides = [](int a, int b) { return std::pair(std::min(a, b), std::max(a, b)); };
    const bool resized = sides(picture.width, picture.height) != sides(info_.width, info_.height) ||
                         (delivered_ > 0 && picture.width != stored_width_ && !clip_.stream().is_still);
    stored_width_ = picture.width;
    if (resized && !std::exchange(warned_of_size_, true)) {
      clip_.warnings().push_back(
          fmt::format("{} changes size to {}x{} at frame {}; every frame is scaled to {}x{}", name(),
                      picture.width, picture.height, index, info_.width, info_.height));
    }
    if (timeline_.clock_reset() && !std::exchange(warned_of_clock_, true)) {
      clip_.warnings().push_back(
          fmt::format("the times in {} jump back at frame {}; later frames continue from the one before",
                      name(), *timeline_.clock_reset() + options_.first_frame));
    }
  }

  void note_decoder(const Picture& picture, std::int64_t index) {
    if (picture.by_hardware) info_.decoder = Decoder::nvdec;
    if (options_.decoder == Decoder::nvdec && !picture.by_hardware &&
        !std::exchange(warned_of_software_, true)) {
      clip_.warnings().push_back(fmt::format(
          "NVDEC did not decode frame {} of {}; libavcodec takes over wherever that happens", index, name()));
    }
    if (picture.stamp.doubtful && !std::exchange(warned_of_doubt_, true)) {
      clip_.warnings().push_back(fmt::format(
          "NVDEC finds damage in frame {} of {} where libavcodec finds none; the frames up to the next "
          "key frame may show traces",
          index, name()));
    }
  }

  void reach_end() {
    timeline_.finish();
    pictures_.reset();
    const std::string shortfall = clip_.shortfall();
    const std::int64_t frames = last_.position + 1;
    if (shortfall.empty() && range_.listed_times() > frames) {
      clip_.warnings().push_back(
          fmt::format("{} has {} times but {} has only {} frames; check that they belong together",
                      options_.timestamps.string(), range_.listed_times(), name(), frames));
    }
    stop(shortfall.empty()
             ? ""
             : fmt::format("{} is cut short after frame {} ({:.3f} s): {}; copy or export it again", name(),
                           std::max<std::int64_t>(last_.position, 0) + options_.first_frame, last_.time,
                           shortfall));
  }

  void stop(std::string reason) {
    ended_ = true;
    pictures_.reset();
    damage_ = std::move(reason);
    // A cut also spoils the frames around it, which needs no line of its own.
    constexpr std::int64_t near_the_cut = 8;
    const Place& loss = timeline_.first_loss();
    if (timeline_.lost() > 0 && !range_.is_after(loss) &&
        (damage_.empty() || loss.position + near_the_cut < last_.position)) {
      list_skipped(!damage_.empty());
      damage_ = describe_loss() + (damage_.empty() ? "" : "; " + damage_);
    }
    if (delivered_ > 0 || !damage_.empty() || (options_.interrupted && options_.interrupted())) return;
    if (!options_.start) {
      damage_ = fmt::format("{} has no frame that can be decoded", name());
      return;
    }
    throw UsageError(
        fmt::format("no frame of {} lies between --start and --end; reading reached frame {} at {:.3f} s",
                    name(), last_.position + options_.first_frame, last_.time));
  }

  /// Where reading stopped early, nothing is known of what follows the last frame.
  void list_skipped(bool stopped_early) {
    constexpr std::size_t most_listed = 1'000'000;  // Damaged timestamps can claim any number.
    for (const Loss& loss : timeline_.losses()) {
      for (std::int64_t i = 0; i < loss.count && skipped_.size() < most_listed; ++i) {
        const Place place{loss.first.position + i,
                          loss.first.time + static_cast<double>(i) / clip_.info().fps};
        const std::optional<double> time = range_.time_of(place);
        if (!time || range_.is_after(place) || (stopped_early && place.position >= last_.position)) return;
        if (!range_.is_before(place)) skipped_.push_back({place.position + options_.first_frame, *time});
      }
    }
  }

  std::string describe_loss() const {
    const Place& loss = timeline_.first_loss();
    const std::string count =
        timeline_.lost() == 1 ? "1 frame was" : fmt::format("{} frames were", timeline_.lost());
    const auto image = std::ranges::lower_bound(clip_.positions(), loss.position);
    if (image != clip_.positions().end()) {
      return fmt::format("{} is damaged or unreadable (frame {}); {} skipped",
                         clip_.files()[image - clip_.positions().begin()].string(),
                         loss.position + options_.first_frame, count);
    }
    return fmt::format("{} is damaged at frame {} ({:.3f} s): {} skipped{}; copy or export it again", name(),
                       loss.position + options_.first_frame, loss.time, count,
                       is_intra_only(clip_.stream().codec->codec_id)
                           ? ""
                           : ", and those up to the next key frame may show traces");
  }

  Options options_;
  Clip clip_;
  FrameRange range_;
  Timeline timeline_;
  Converter converter_;
  std::optional<PlaneConverter> planes_;
  ContrastStretch stretch_;
  ClipInfo info_;
  std::optional<Masks> masks_;
  ImageAllocator allocator_;
  std::unique_ptr<PictureStream>
      pictures_;  ///< Started by the first read, which says whether colour is wanted.
  Place last_;
  std::optional<double> clock_origin_;  ///< The container's clock at time 0, before it ever jumps back.
  std::int64_t delivered_ = 0;
  int stored_width_ = 0;
  bool ended_ = false;
  bool warned_of_size_ = false;
  bool warned_of_clock_ = false;
  bool warned_of_software_ = false;
  bool warned_of_doubt_ = false;
  std::string damage_;
  std::vector<SkippedFrame> skipped_;
};

Source::Source(const std::filesystem::path& input, const Options& options)
    : implementation_(std::make_unique<Implementation>(input, options)) {}

Source::Source(Source&&) noexcept = default;
Source& Source::operator=(Source&&) noexcept = default;
Source::~Source() = default;

const ClipInfo& Source::info() const {
  return implementation_->info();
}

std::int64_t Source::least_memory() const {
  return implementation_->least_memory();
}

void Source::limit_memory(std::size_t bytes) {
  implementation_->limit_memory(bytes);
}

void Source::set_allocator(ImageAllocator allocator) {
  implementation_->set_allocator(std::move(allocator));
}

std::optional<Frame> Source::read() {
  return implementation_->read();
}

std::optional<Frame> Source::read_unstretched() {
  return implementation_->read_plain(nullptr);
}

std::optional<ColourFrame> Source::read_colour(const std::function<bool(std::int64_t)>& wanted) {
  return implementation_->read_colour(wanted);
}

std::optional<PlanarFrame> Source::read_planes() {
  return implementation_->read_planes();
}

const std::vector<std::string>& Source::warnings() const {
  return implementation_->warnings();
}

const std::string& Source::damage() const {
  return implementation_->damage();
}

const std::vector<SkippedFrame>& Source::skipped() const {
  return implementation_->skipped();
}

}  // namespace lktrack::video
