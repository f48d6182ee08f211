#pragma once

#include <map>
#include <mutex>

#include "options/job_options.hpp"
#include "tracking/device.hpp"

namespace lktrack::pipeline {

/// The OpenCL choice for the job with this number: `auto` and `gpu` take the discrete GPUs in turn.
std::string spread_over_gpus(const std::vector<tracking::OpenClDeviceInfo>& devices,
                             const std::string& choice, std::size_t job);

/// One OpenCL context for each device, shared by the jobs of a batch. Any thread may use it.
class DevicePool {
 public:
  /// Throws as TrackerDevice does.
  std::shared_ptr<tracking::TrackerDevice> open(const std::string& choice, std::size_t job);

 private:
  std::mutex mutex_;
  std::vector<tracking::OpenClDeviceInfo> devices_;
  std::map<int, std::shared_ptr<tracking::TrackerDevice>> opened_;
};

}  // namespace lktrack::pipeline
