#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

namespace lktrack::tracking {

/// Mends an environment variable whose text was written over in place during a scope. Unlike setenv, that
/// moves nothing that another thread's getenv may be reading.
class KeptVariable {
 public:
  explicit KeptVariable(const char* name) : text_(std::getenv(name)), copy_(text_ != nullptr ? text_ : "") {}
  KeptVariable(const KeptVariable&) = delete;
  KeptVariable& operator=(const KeptVariable&) = delete;

  ~KeptVariable() {
    if (text_ != nullptr && copy_ != text_) std::ranges::copy(copy_, text_);
  }

 private:
  char* text_;
  std::string copy_;
};

}  // namespace lktrack::tracking
