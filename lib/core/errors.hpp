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

/// A device that has no memory left now, but may have once other work on it has ended.
struct DeviceMemoryError : DeviceError {
  using DeviceError::DeviceError;
};

}  // namespace core
}  // namespace lktrack
