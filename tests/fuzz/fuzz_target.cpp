#include <cstdint>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lktrack::fuzz::PARSE({reinterpret_cast<const char*>(data), size});
  return 0;
}
