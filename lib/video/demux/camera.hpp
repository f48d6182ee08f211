#pragma once

#include <filesystem>
#include <functional>

#include "video/packet.hpp"

namespace lktrack::video {

/// Whether it is a Video4Linux device.
bool is_camera(const std::filesystem::path& path);

/// The camera's frames as packets of raw gray, with the driver's times, until `interrupted`. Throws
/// InputError.
std::unique_ptr<PacketSource> open_camera(const std::filesystem::path& path,
                                          std::function<bool()> interrupted);

}  // namespace lktrack::video
