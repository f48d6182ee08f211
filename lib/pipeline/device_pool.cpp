#include "pipeline/device_pool.hpp"

namespace lktrack::pipeline {

std::vector<tracking::OpenClDeviceInfo> DevicePool::rank(const std::string& choice, std::size_t turn) {
  const std::lock_guard lock(list_mutex_);
  if (devices_.empty()) devices_ = tracking::list_opencl_devices();
  return tracking::rank_opencl_devices(devices_, choice, turn);
}

std::shared_ptr<tracking::TrackerDevice> DevicePool::open(int index) {
  const std::lock_guard lock(open_mutex_);
  std::shared_ptr<tracking::TrackerDevice>& device = opened_[index];
  if (!device) device = std::make_shared<tracking::TrackerDevice>(std::to_string(index));
  return device;
}

}  // namespace lktrack::pipeline
