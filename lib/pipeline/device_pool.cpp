#include "pipeline/device_pool.hpp"

namespace lktrack {

std::string spread_over_gpus(const std::vector<OpenClDeviceInfo>& devices, const std::string& choice,
                             std::size_t job) {
  std::vector<int> gpus;
  for (const OpenClDeviceInfo& device : devices) {
    if (device.type == OpenClDeviceInfo::Type::gpu && !device.integrated) gpus.push_back(device.index);
  }
  if (gpus.empty() || (choice != "auto" && choice != "gpu")) return choice;
  return std::to_string(gpus[job % gpus.size()]);
}

std::shared_ptr<TrackerDevice> DevicePool::open(const std::string& choice, std::size_t job) {
  const std::lock_guard lock(mutex_);
  if (devices_.empty()) devices_ = list_opencl_devices();
  const int index = choose_opencl_device(devices_, spread_over_gpus(devices_, choice, job)).index;
  std::shared_ptr<TrackerDevice>& device = opened_[index];
  if (!device) device = std::make_shared<TrackerDevice>(std::to_string(index));
  return device;
}

}  // namespace lktrack
