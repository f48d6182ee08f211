#pragma once

#include <stdexcept>

namespace lktrack {
inline namespace core {

// One class for each exit code that a user can cause. A message is one line that names the file or
// option, the cause and, where there is one, the way out. Any other exception is a bug in lktrack.

/// Options that are invalid or contradict each other.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An input that cannot be read or is damaged.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An output that cannot be written.
struct OutputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A requested device that is missing or has failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace core
}  // namespace lktrack
