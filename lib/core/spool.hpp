#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace lktrack {
inline namespace core {

/// A temporary file in $TMPDIR for data that would not fit in memory. It has no name, so it cannot outlive
/// the process. Each call goes to the system, so append in large pieces. Failures are OutputErrors.
class Spool {
 public:
  Spool();
  Spool(Spool&& other) noexcept;
  Spool& operator=(Spool&& other) noexcept;
  ~Spool();

  void append(std::span<const std::byte> bytes);
  /// Fills `bytes` from `offset` on. They must lie within size(). Several threads may read at once.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  std::uint64_t size() const { return size_; }

 private:
  [[noreturn]] void fail(int error) const;

  std::string folder_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace core
}  // namespace lktrack
