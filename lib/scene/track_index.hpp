#pragma once

#include <vector>

namespace lktrack::scene {

/// An index for each of some tracks. Tracks are numbered as they appear, so those of one map fill a few
/// pages, which are smaller than a hash table and far kinder to the cache.
class TrackIndex {
 public:
  static constexpr int none = -1;

  int operator[](int track) const {
    const std::size_t page = track / page_size;
    return page < pages_.size() && !pages_[page].empty() ? pages_[page][track % page_size] : none;
  }
  bool contains(int track) const { return (*this)[track] != none; }

  void set(int track, int index) {
    const std::size_t page = track / page_size;
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page].resize(page_size, none);
    pages_[page][track % page_size] = index;
  }

 private:
  static constexpr unsigned page_size = 1024;

  std::vector<std::vector<int>> pages_;
};

}  // namespace lktrack::scene
