#include "pipeline/device_pool.hpp"

namespace lktrack::pipeline {

std::string spread_over_gpus(const std::vector<tracking::OpenClDeviceInfo>& devices,
                             const std::string& choice, std::size_t job) {
  std::vector<int> gpus;
  for (const tracking::OpenClDeviceInfo& device : devices) {
    if (device.type == tracking::OpenClDeviceInfo::Type::gpu && !device.integrated)
      gpus.push_back(device.index);
  }
  if (gpus.empty() || (choice != "auto" && choice != "gpu")) return choice;
  return std::to_string(gpus[job % gpus.size()]);
}

std::shared_ptr<tracking::TrackerDevice> DevicePool::open(const std::string& choice, std::size_t job) {
  const std::lock_guard lock(mutex_);
  if (devices_.empty()) devices_ = tracking::list_opencl_devices();
  const int index = tracking::choose_opencl_device(devices_, spread_over_gpus(devices_, choice, job)).index;
  std::shared_ptr<tracking::TrackerDevice>& device = opened_[index];
  if (!device) device = std::make_shared<tracking::TrackerDevice>(std::to_string(index));
  return device;
}

}  // namespace lktrack::pipeline
