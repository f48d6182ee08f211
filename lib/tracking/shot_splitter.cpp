#include "tracking/shot_splitter.hpp"

namespace lktrack::tracking {

ShotSplitter::ShotSplitter(TrackAssembler assembler, int width, int height)
    : assembler_(std::move(assembler)), width_(width), height_(height) {}

void ShotSplitter::add(std::int64_t frame, double time, std::span<const Record> records,
                       std::vector<FrameTracks>& done) {
  const std::optional<Transition> transition =
      finder_.add(sample_tones(records, width_, height_), (records[0].flags & RECORD_CUT) != 0);
  ++added_;
  if (!transition && waiting_.empty() && finder_.undecided() == 0)
    return assembler_.add(frame, time, records, done);
  waiting_.push_back({frame, time, {records.begin(), records.end()}});
  if (transition) split(*transition, done);
  release(finder_.undecided(), done);
}

void ShotSplitter::finish(std::vector<FrameTracks>& done) {
  if (const std::optional<Transition> transition = finder_.finish()) split(*transition, done);
  release(0, done);
  assembler_.finish(done);
}

void ShotSplitter::split(const Transition& transition, std::vector<FrameTracks>& done) {
  release(added_ - transition.begin, done);
  assembler_.end_shot();
  for (; std::ssize(waiting_) > added_ - transition.end; waiting_.pop_front())
    assembler_.add_between_shots(waiting_.front().frame, waiting_.front().time, waiting_.front().records,
                                 done);
  if (transition.starts_shot) waiting_.front().records[0].flags |= RECORD_CUT;
}

void ShotSplitter::release(std::int64_t keep, std::vector<FrameTracks>& done) {
  for (; std::ssize(waiting_) > keep; waiting_.pop_front())
    assembler_.add(waiting_.front().frame, waiting_.front().time, waiting_.front().records, done);
}

}  // namespace lktrack::tracking
