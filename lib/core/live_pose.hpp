#pragma once

#include "core/solution.hpp"

namespace lktrack {
inline namespace core {

enum class LiveStatus : std::uint8_t { initializing, solved, lost, dropped };

inline constexpr std::array<std::string_view, 4> live_status_names = {"initializing", "solved", "lost",
                                                                      "dropped"};

/// What is known of a frame just after it went in. It is never revised, and no verdict backs it.
struct ProvisionalPose {
  LiveStatus status = LiveStatus::initializing;
  FramePose row;
};

}  // namespace core
}  // namespace lktrack
