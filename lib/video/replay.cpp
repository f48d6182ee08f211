#include "video/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "video/demux/input_file.hpp"
#include "video/masks.hpp"
#include "video/picture_stack.hpp"

namespace lktrack::video {
namespace {

/// Far beyond any clip, and safe to add to.
constexpr std::int64_t highest_index = 1'000'000'000'000;

Position at_frame(std::int64_t index) {
  return {false, index, 0};
}

}  // namespace

Replay::Replay(const std::filesystem::path& input, const Options& options)
    : input_(input), options_(options), limit_(highest_index) {
  if (is_stream_name(input)) {
    throw UsageError(fmt::format("{} is a pipe, but the clip is read more than once; save it to a file first",
                                 display_name(input)));
  }
  {
    Source source(input, options);
    const std::optional<ColourFrame> first = source.read_colour();
    if (!first) throw InputError(source.damage());
    info_ = source.info();
    first_ = first->index;
    warnings_ = source.warnings();
  }
  if (options.end && !options.end->is_time) limit_ = options.end->frame;
  // A Source has one end, and a visit needs that for its own.
  if (options.end && options.end->is_time) limit_ = last_index();
}

std::int64_t Replay::last_index() {
  // The header's count only saves decoding: it may be too high, or missing.
  const std::int64_t declared = first_ + info_.declared_frames.value_or(1) - 1;
  if (!last_ && declared > first_ + 1) last_ = read(declared - 1, limit_, {});
  if (!last_) last_ = read(first_, limit_, {});
  return last_.value_or(first_);
}

void Replay::visit(std::int64_t from, std::int64_t to, const OnFrame& on_frame) {
  const std::int64_t highest = last_.value_or(limit_);
  if (to < from) return visit_backwards(std::min(from, highest), std::max(to, first_), on_frame);
  read(std::max(from, first_), std::min(to, limit_), [&](ColourFrame& frame, GrayImage& mask) {
    mask_ = std::move(mask);
    return on_frame(frame);
  });
}

void Replay::visit_backwards(std::int64_t from, std::int64_t to, const OnFrame& on_frame) {
  std::atomic<bool> is_wanted = true;
  const auto read_group = [&]() -> std::unique_ptr<PictureStack> {
    if (from < to || is_interrupted()) return {};
    auto group = std::make_unique<PictureStack>(info_, !options_.mask.empty(), options_.memory);
    const std::int64_t start = std::max(to, from - group->capacity() + 1);
    const auto keep = [&](ColourFrame& frame, GrayImage& mask) {
      group->push(std::move(frame), std::move(mask), from);
      return is_wanted.load();
    };
    // An empty group lies in damage, or past the end.
    from = read(start, from, keep) ? start - 1 : std::min(start - 1, last_index());
    return group;
  };
  for (std::unique_ptr<PictureStack> group = read_group(); group;) {
    auto earlier = std::async(read_group);
    for (ColourFrame frame; is_wanted && group->pop(frame, mask_);)
      is_wanted = !is_interrupted() && on_frame(frame);
    if (!is_wanted) return;
    group.reset();
    group = earlier.get();
  }
}

std::optional<std::int64_t> Replay::read(std::int64_t from, std::int64_t to, const Take& take) {
  if (to < from) return {};
  Options stretch = options_;
  stretch.mask.clear();
  // From the user's own start, damage before the first frame is reported too.
  if (from > first_) stretch.start = at_frame(from);
  if (to < highest_index) stretch.end = at_frame(to);
  std::optional<std::int64_t> seen;
  const auto wanted = [&](std::int64_t index) {
    seen = index;
    return take || is_interrupted();
  };
  std::optional<Source> source;
  const auto next = [&]() -> std::optional<ColourFrame> {
    try {
      if (!source) source.emplace(input_, stretch);
      return source->read_colour(wanted);
    } catch (const UsageError&) {
      return {};  // The options have passed once, so this only says that the stretch holds no frame.
    }
  };
  std::optional<Masks> masks;
  // Each frame is decoded while the one before is in use.
  std::future<std::optional<ColourFrame>> ahead;
  for (std::optional<ColourFrame> frame = next(); frame; frame = ahead.get()) {
    if (is_interrupted()) return seen;
    const std::int64_t index = frame->index;
    ahead = std::async(next);
    const std::int64_t position = index - options_.first_frame;
    if (!masks && !options_.mask.empty()) masks.emplace(options_, info_, position);
    GrayImage mask = masks ? masks->at(position) : GrayImage{};
    if (masks && mask.empty()) {
      throw InputError(fmt::format("{} has no mask for frame {}; give one for each frame, or a single image",
                                   options_.mask.string(), index));
    }
    if (!take(*frame, mask)) return index;
  }
  if (source) note_faults(*source, from);
  if (seen && to == limit_) last_ = seen;
  return seen;
}

void Replay::note_faults(const Source& source, std::int64_t from) {
  for (const std::string& warning : source.warnings()) {
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
  }
  for (const SkippedFrame& frame : source.skipped()) skipped_.emplace(frame.index, frame.time);
  // As from a Source, the message is about the first damage.
  if (source.damage().empty() || from > damage_from_) return;
  damage_ = source.damage();
  damage_from_ = from;
}

}  // namespace lktrack::video
