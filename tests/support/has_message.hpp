#pragma once

#include <catch2/catch.hpp>
#include <string>

namespace lktrack::test {

/// For CHECK_THROWS_MATCHES: the exception's message contains `part`.
inline auto has_message(const std::string& part) {
  return Catch::Predicate<std::exception>(
      [part](const std::exception& error) {
        UNSCOPED_INFO(error.what());
        return std::string(error.what()).find(part) != std::string::npos;
      },
      "mentions " + part);
}

}  // namespace lktrack::test
