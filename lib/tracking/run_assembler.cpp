#include "tracking/run_assembler.hpp"

#include <algorithm>
#include <iterator>

namespace lktrack::tracking {

RunAssembler::RunAssembler(ShotSplitter splitter, bool in_background)
    : splitter_(std::move(splitter)), in_background_(in_background) {}

void RunAssembler::add(const std::vector<Frame>& frames, GrayImage& records, std::vector<FrameTracks>& done) {
  std::vector<std::pair<std::int64_t, double>> stamps;
  stamps.reserve(frames.size());
  for (const Frame& frame : frames) stamps.emplace_back(frame.index, frame.time);
  const auto assemble = [this, stamps = std::move(stamps), records] {
    for (int row = 0; const auto& [index, time] : stamps) {
      splitter_.add(index, time,
                    {reinterpret_cast<const Record*>(records.row(row++)), records.width / sizeof(Record)},
                    assembled_);
    }
  };
  if (!in_background_) assemble();
  hand_over(done);
  if (!in_background_) return;
  std::swap(records_, records);
  worker_.start(std::packaged_task<void()>(assemble));
}

void RunAssembler::finish(std::vector<FrameTracks>& done) {
  hand_over(done);
  splitter_.finish(done);
}

void RunAssembler::hand_over(std::vector<FrameTracks>& done) {
  if (worker_.is_busy()) worker_.wait();
  std::ranges::move(assembled_, std::back_inserter(done));
  assembled_.clear();
}

}  // namespace lktrack::tracking
