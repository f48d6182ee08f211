#pragma once

// A stream's index, which FFmpeg 4 has as fields and later versions have behind functions.

extern "C" {
#include <libavformat/avformat.h>
}

namespace lktrack::video {

inline int index_size(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return avformat_index_get_entries_count(&stream);
#else
  return stream.nb_index_entries;
#endif
}

/// Null past the end.
inline const AVIndexEntry* index_entry(AVStream& stream, int position) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return avformat_index_get_entry(&stream, position);
#else
  return position < stream.nb_index_entries ? &stream.index_entries[position] : nullptr;
#endif
}

}  // namespace lktrack::video
