#include "core/cpu_count.hpp"

#include <catch2/catch.hpp>
#include <thread>

namespace lktrack::test {

TEST_CASE("the count of cores follows the affinity mask") {
  int pinning = -1, cores = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    pinning = sched_setaffinity(0, sizeof one, &one);
    cores = usable_cores();
  }).join();
  REQUIRE(pinning == 0);
  CHECK(cores == 1);
}

}  // namespace lktrack::test
