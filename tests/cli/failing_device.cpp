// Preloaded into lktrack, this makes OpenCL fail as the environment says:
//
//   FAIL_AFTER_LAUNCHES=N  The memory runs out after N kernels, for good or for the next FAILING_LAUNCHES.
//   DEVICE_MEMORY=N        Buffers are refused beyond N bytes in all.
//   MAX_ALLOCATION=N       The device reports this limit for one buffer.
//   BROKEN_DRIVER=STEP     The device is listed twice, and the first to be opened fails in its `context`,
//                          `build`, `launch` or `wait`.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <thread>

#define REPLACEMENT extern "C" __attribute__((visibility("default")))
#define ORIGINAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::atomic<int> contexts = 0;
std::atomic<long> launches = 0, allocated = 0;

long setting(const char* name, long otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::strtol(value, nullptr, 10);
}

bool is_broken(std::string_view step) {
  const char* broken = std::getenv("BROKEN_DRIVER");
  return broken != nullptr && broken == step && contexts == 1;
}

/// PoCL frees a buffer a moment after its last use, so this waits a little for room.
bool take_memory(long bytes) {
  for (int tries = 0; tries < 20; ++tries) {
    if (allocated.fetch_add(bytes) + bytes <= setting("DEVICE_MEMORY", LONG_MAX)) return true;
    allocated -= bytes;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

void return_memory(cl_mem /*buffer*/, void* bytes) {
  allocated -= *std::unique_ptr<long>(static_cast<long*>(bytes));
}

}  // namespace

REPLACEMENT cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                                  cl_device_id* devices, cl_uint* num_devices) {
  const cl_int status = ORIGINAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
  if (status != CL_SUCCESS || std::getenv("BROKEN_DRIVER") == nullptr) return status;
  if (num_devices != nullptr) ++*num_devices;
  if (num_entries > 1) devices[num_entries - 1] = devices[0];
  return status;
}

REPLACEMENT cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                                   void* param_value, size_t* param_value_size_ret) {
  const cl_int status =
      ORIGINAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
  if (const long limit = setting("MAX_ALLOCATION", 0);
      limit > 0 && param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    *static_cast<cl_ulong*>(param_value) = limit;
  return status;
}

REPLACEMENT cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                                       const cl_device_id* devices,
                                       void (*pfn_notify)(const char*, const void*, size_t, void*),
                                       void* user_data, cl_int* errcode_ret) {
  ++contexts;
  if (!is_broken("context"))
    return ORIGINAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
  *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}

REPLACEMENT cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                                  const char* options, void (*pfn_notify)(cl_program, void*),
                                  void* user_data) {
  if (is_broken("build")) return CL_BUILD_PROGRAM_FAILURE;
  return ORIGINAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

REPLACEMENT cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                         cl_program_build_info param_name, size_t param_value_size,
                                         void* param_value, size_t* param_value_size_ret) {
  if (!is_broken("build")) {
    return ORIGINAL(clGetProgramBuildInfo)(program, device, param_name, param_value_size, param_value,
                                           param_value_size_ret);
  }
  constexpr char log[] = "out of registers";
  if (param_value != nullptr) std::memcpy(param_value, log, sizeof log);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof log;
  return CL_SUCCESS;
}

REPLACEMENT cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                                  cl_int* errcode_ret) {
  if (!take_memory(static_cast<long>(size))) {
    *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = ORIGINAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
  ORIGINAL(clSetMemObjectDestructorCallback)(buffer, return_memory, new long(static_cast<long>(size)));
  return buffer;
}

REPLACEMENT cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                          const size_t* global_work_offset, const size_t* global_work_size,
                                          const size_t* local_work_size, cl_uint num_events_in_wait_list,
                                          const cl_event* event_wait_list, cl_event* event) {
  const long late = launches++ - setting("FAIL_AFTER_LAUNCHES", LONG_MAX);
  if (late >= 0 && late < setting("FAILING_LAUNCHES", LONG_MAX)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (is_broken("launch")) return CL_INVALID_WORK_GROUP_SIZE;
  return ORIGINAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                          global_work_size, local_work_size, num_events_in_wait_list,
                                          event_wait_list, event);
}

REPLACEMENT cl_int clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  const cl_int status = ORIGINAL(clWaitForEvents)(num_events, event_list);
  return is_broken("wait") ? CL_OUT_OF_RESOURCES : status;
}
