#pragma once

#include <map>
#include <mutex>

#include "tracking/device.hpp"

namespace lktrack::pipeline {

/// One OpenCL context for each device, which the jobs of a batch share. Any thread may use it.
class DevicePool {
 public:
  /// As rank_opencl_devices, and asks the drivers only once.
  std::vector<tracking::OpenClDeviceInfo> rank(const std::string& choice, std::size_t turn);

  /// Throws as TrackerDevice does.
  std::shared_ptr<tracking::TrackerDevice> open(int index);

 private:
  std::mutex list_mutex_, open_mutex_;
  std::vector<tracking::OpenClDeviceInfo> devices_;
  std::map<int, std::shared_ptr<tracking::TrackerDevice>> opened_;
};

}  // namespace lktrack::pipeline
