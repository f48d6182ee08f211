#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/errors.hpp"
#include "tracking/cache_folders.hpp"
#include "tracking/opencl.hpp"

namespace lktrack::tracking {
namespace {

namespace fs = std::filesystem;

std::string checksum(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// A file is a binary after its checksum: drivers crash on damaged binaries rather than refuse them.
std::optional<cl::Program> load_binary(const fs::path& path, const cl::Context& context,
                                       const cl::Device& device, const std::string& flags) try {
  std::ifstream file(path, std::ios::binary);
  std::string expected;
  std::ostringstream rest;
  if (!std::getline(file, expected) || !(rest << file.rdbuf()) || checksum(rest.view()) != expected)
    return {};
  cl::Program program(context, {device}, {{rest.view().begin(), rest.view().end()}});
  program.build({device}, flags.c_str());
  return program;
} catch (const cl::Error&) {
  return {};
}

/// Through a temporary name, since other processes may be reading or writing the same file.
void save_binary(const fs::path& path, const cl::Program& program) {
  std::string temporary = path.string() + ".XXXXXX";
  if (!make_writable_folder(path.parent_path())) return;
  const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return;
  close(descriptor);
  const std::string bytes(binary.begin(), binary.end());
  std::ofstream file(temporary, std::ios::binary);
  file << checksum(bytes) << '\n' << bytes << std::flush;
  std::error_code failure;
  if (file) fs::rename(temporary, path, failure);
  if (!file || failure) fs::remove(temporary, failure);
}

cl::Program compile(const cl::Context& context, const cl::Device& device, const std::string& source,
                    const std::string& flags) {
  cl::Program program(context, source);
  try {
    program.build({device}, flags.c_str());
  } catch (const cl::BuildError&) {
    std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device).substr(0, 400);
    std::replace(log.begin(), log.end(), '\n', ' ');
    throw DeviceError(
        fmt::format("OpenCL device {} cannot compile the kernels; choose another with --tracker: {}",
                    device.getInfo<CL_DEVICE_NAME>(), log));
  }
  return program;
}

}  // namespace

cl::Program build_cached(const cl::Context& context, const cl::Device& device, const std::string& source,
                         const std::string& flags) {
  const fs::path folder = own_cache();
  if (folder.empty()) return compile(context, device, source, flags);
  const std::string identity = device.getInfo<CL_DEVICE_NAME>() + device.getInfo<CL_DEVICE_VERSION>() +
                               device.getInfo<CL_DRIVER_VERSION>() + flags + source;
  const fs::path path = folder / (checksum(identity) + ".bin");
  if (std::optional<cl::Program> program = load_binary(path, context, device, flags)) return *program;
  cl::Program program = compile(context, device, source, flags);
  save_binary(path, program);
  return program;
}

}  // namespace lktrack::tracking
