#include "video/convert/stretch.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace lktrack::video {
namespace {

constexpr std::size_t frames_judged = 6;
constexpr double wanted_span = 150;
constexpr double widest_span = 230;      // Beyond it, the gain falls at once.
constexpr double faintest_span = 16;     // Under it, too little is tracked to be worth a slow rise.
constexpr double largest_step = 8;       // Gray levels between two of the source's values.
constexpr double fastest_change = 1.04;  // Of the gain, in a frame.

/// A stuck pixel would be a perfect corner that stands still.
void remove_stuck_pixels(cv::Mat& gray) {
  constexpr int least_error = 64;
  cv::Mat median, error;
  cv::medianBlur(gray, median, 3);
  cv::absdiff(gray, median, error);
  median.copyTo(gray, (error > least_error) & ((gray == 0) | (gray == 255)));
}

}  // namespace

void ContrastStretch::push(Frame frame, const Luma* deep) {
  Luma luma = deep != nullptr ? *deep : luma_of(frame.image);
  const bool dim = looks_dim(frame.image) && !shows_subject(frame.image, luma);
  const Contrast contrast = dim ? measure_contrast(luma) : Contrast{};
  waiting_.push_back({std::move(frame), std::move(luma), dim, contrast});
}

bool ContrastStretch::wants_frame() const {
  return waiting_.empty() || (!live_ && !waiting_.front().contrast.blank && waiting_.size() < frames_judged);
}

/// A fade leads to a blank or a normal frame, or changes the contrast steadily.
bool ContrastStretch::stays_dim() const {
  if (std::ranges::any_of(waiting_, [](const Waiting& one) { return !one.dim || one.contrast.blank; }))
    return false;
  constexpr double fading_rate = 1.025;
  std::size_t rises = 0, falls = 0;
  for (std::size_t i = 1; i < waiting_.size(); ++i) {
    const double ratio = waiting_[i].contrast.levels.span() / waiting_[i - 1].contrast.levels.span();
    rises += ratio > fading_rate ? 1 : 0;
    falls += ratio < 1 / fading_rate ? 1 : 0;
  }
  return std::max(rises, falls) < frames_judged - 2;
}

void ContrastStretch::adapt(const Waiting& next) {
  const Levels& levels = next.contrast.levels;
  const double span = levels.span(), wanted = std::min(wanted_span / span, largest_step / next.luma.step);
  // The last frames of a clip are too few to show that a fade is over.
  const bool steady = stays_dim() && (was_steady_ || live_ || waiting_.size() == frames_judged),
             was_plain = gain_ == 1;
  was_steady_ = steady;
  if (steady && (!continues_ || gain_ * span < faintest_span)) {
    gain_ = wanted;
    middle_ = levels.middle();
  } else if (steady && gain_ < wanted / 1.3) {
    gain_ *= fastest_change;
  } else if (!next.dim && span > 1.5 * dim_span) {
    // A cut to a normal shot leaves no tracks to spare.
    gain_ = gain_ * span > 2 * widest_span ? 1 : gain_ / fastest_change;
  }
  gain_ = std::max(1.0, std::min(gain_, widest_span / span));
  // The middle lags behind the picture's, but never so far that the picture clips.
  const double slack = std::max(0.0, (widest_span / gain_ - span) / 2);
  middle_ = was_plain ? levels.middle() : middle_ + 0.05 * (levels.middle() - middle_);
  middle_ = std::clamp(middle_, levels.middle() - slack, levels.middle() + slack);
}

void ContrastStretch::apply(const Waiting& next) const {
  const double black = std::clamp(middle_ - 127.5 / gain_, 0.0, 255 - 255 / gain_);
  cv::Mat gray = luma_of(next.frame.image).values;
  next.luma.values.convertTo(gray, CV_8U, gain_ * next.luma.levels_per_value(), -gain_ * black);
  if (next.dim) remove_stuck_pixels(gray);
}

std::optional<Frame> ContrastStretch::pop() {
  if (waiting_.empty()) return {};
  Waiting& next = waiting_.front();
  if (!next.dim && gain_ > 1) {
    next.contrast = measure_contrast(next.luma);
    if (next.contrast.blank) gain_ = 1;
  }
  if (!next.contrast.blank) adapt(next);
  if (!next.contrast.blank && gain_ > 1) {
    apply(next);
    if (!first_stretched_) first_stretched_ = next.frame.index;
  }
  continues_ = !next.dim || !next.contrast.blank;
  Frame frame = std::move(next.frame);
  waiting_.pop_front();
  return frame;
}

}  // namespace lktrack::video
