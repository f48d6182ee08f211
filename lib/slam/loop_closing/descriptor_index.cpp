#include "slam/loop_closing/descriptor_index.hpp"

#include <algorithm>
#include <utility>

#include "core/hamming.hpp"

namespace lktrack::slam {
namespace {

constexpr int hash_tables = 16;
constexpr int key_bits = 16;
constexpr int bucket_slots = 4;
/// A track whose appearance keeps changing replaces its newest descriptor beyond this count.
constexpr int max_descriptors_per_track = 6;

std::size_t first_slot(const Descriptor& bits, int table) {
  const auto key = static_cast<std::uint16_t>(bits[table / 4] >> (table % 4 * key_bits));
  return ((static_cast<std::size_t>(table) << key_bits) + key) * bucket_slots;
}

}  // namespace

void DescriptorIndex::add(int track, int frame, const Descriptor& bits) {
  if (track >= std::ssize(latest_)) latest_.resize(track + 1, -1);
  int count = 0;
  for (int i = latest_[track]; i >= 0; i = entries_[i].previous) ++count;
  if (count == max_descriptors_per_track) {
    entries_[latest_[track]].bits = bits;
    return;
  }
  entries_.push_back({bits, track, frame, latest_[track]});
  latest_[track] = static_cast<int>(entries_.size()) - 1;
}

const Descriptor* DescriptorIndex::descriptor(int track, int frame) const {
  int i = latest(track);
  while (i >= 0 && entries_[i].frame > frame) i = entries_[i].previous;
  return i < 0 ? nullptr : &entries_[i].bits;
}

int DescriptorIndex::distance(int track, const Descriptor& bits) const {
  int nearest = 256;
  for (int i = latest(track); i >= 0; i = entries_[i].previous)
    nearest = std::min(nearest, hamming(entries_[i].bits, bits));
  return nearest;
}

void DescriptorIndex::index(int track) {
  for (int i = latest(track); i >= 0 && !entries_[i].is_indexed; i = entries_[i].previous) {
    entries_[i].is_indexed = true;
    unhashed_.push_back(i);
  }
}

void DescriptorIndex::clear_index() {
  for (Entry& entry : entries_) entry.is_indexed = false;
  unhashed_.clear();
  slots_.clear();
}

void DescriptorIndex::hash_indexed() {
  if (unhashed_.empty()) return;
  slots_.resize((std::size_t{hash_tables} << key_bits) * bucket_slots);
  for (const int i : std::exchange(unhashed_, {})) {
    for (int table = 0; table < hash_tables; ++table)
      __builtin_prefetch(&slots_[first_slot(entries_[i].bits, table)]);
    for (int table = 0; table < hash_tables; ++table) {
      std::uint32_t* bucket = &slots_[first_slot(entries_[i].bits, table)];
      std::uint32_t* slot = std::find(bucket, bucket + bucket_slots, 0);
      // In a long clip buckets fill up. Half the tables then keep the old descriptors, and half take the new.
      if (slot == bucket + bucket_slots)
        slot = table % 2 == 0 ? nullptr : bucket + (i + table / 2) % bucket_slots;
      if (slot != nullptr) *slot = i + 1;
    }
  }
}

int DescriptorIndex::find_nearest(const Descriptor& bits, int max_distance) {
  hash_indexed();
  int nearest = -1;
  for (int table = 0; table < hash_tables && !slots_.empty(); ++table) {
    const std::uint32_t* bucket = &slots_[first_slot(bits, table)];
    for (int slot = 0; slot < bucket_slots && bucket[slot] != 0; ++slot) {
      const Entry& entry = entries_[bucket[slot] - 1];
      if (const int distance = hamming(entry.bits, bits); distance <= max_distance) {
        nearest = entry.track;
        max_distance = distance - 1;
      }
    }
  }
  return nearest;
}

}  // namespace lktrack::slam
