#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/tracks.hpp"

namespace lktrack::slam {

/// The descriptors of all tracks, and an index that finds the track that looks most like a given one.
///
/// The index hashes several 16-bit pieces of each descriptor. Two descriptors that are close almost surely
/// agree in one piece, so it needs no vocabulary. Buckets have a fixed size, so a query takes the same time
/// however long the clip is.
class DescriptorIndex {
 public:
  void add(int track, int frame, const Descriptor& bits);

  /// The track's descriptor in that frame, or null.
  const Descriptor* descriptor(int track, int frame) const;
  /// The Hamming distance to the nearest of the track's descriptors.
  int distance(int track, const Descriptor& bits) const;

  /// Fetches what descriptor() and distance() will read first. Unless it is inlined, GCC drops the call as
  /// having no effect.
  [[gnu::always_inline]] void prefetch(int track) const {
    if (latest(track) >= 0) __builtin_prefetch(&entries_[latest(track)]);
  }

  /// Makes the track's descriptors so far findable. Calling it again does nothing.
  void index(int track);
  /// Makes no track findable, and keeps the descriptors.
  void clear_index();
  /// The indexed track with the nearest descriptor within `max_distance`, or −1.
  int find_nearest(const Descriptor& bits, int max_distance);

 private:
  struct Entry {
    Descriptor bits;
    int track = 0;
    int frame = 0;
    int previous = -1;  ///< The track's descriptor before this one.
    bool is_indexed = false;
  };

  int latest(int track) const { return track < std::ssize(latest_) ? latest_[track] : -1; }

  /// Put off until there is a query, which a clip that never loses its way may not make.
  void hash_indexed();

  std::deque<Entry> entries_;
  std::vector<int> unhashed_;
  std::vector<int> latest_;
  std::vector<std::uint32_t> slots_;  ///< An entry's number plus one, or 0.
};

}  // namespace lktrack::slam
