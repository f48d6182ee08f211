// Preloaded, this makes /dev/zero answer as a Video4Linux camera. It sends the gray frames of the file
// FAKE_CAMERA_FRAMES as YUYV, a tenth of a second apart by its clock, and is then unplugged.

#include <dlfcn.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <deque>

namespace {

constexpr unsigned width = 640, height = 360, frame_bytes = 2 * width * height, buffer_count = 4;

std::array<unsigned char*, buffer_count> buffers;
std::deque<unsigned> queued;
unsigned sent = 0;

bool is_camera(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 5);
}

int fail(int cause) {
  errno = cause;
  return -1;
}

int describe(v4l2_buffer& buffer) {
  buffer.length = buffer.bytesused = frame_bytes;
  buffer.m.offset = buffer.index * static_cast<unsigned>(getpagesize());
  return 0;
}

int dequeue(v4l2_buffer& buffer) {
  static FILE* const frames = std::fopen(std::getenv("FAKE_CAMERA_FRAMES"), "rb");
  static std::array<unsigned char, frame_bytes / 2> gray;
  if (queued.empty() || std::fread(gray.data(), gray.size(), 1, frames) != 1) return fail(ENODEV);
  buffer.index = queued.front();
  queued.pop_front();
  unsigned char* pixel = buffers.at(buffer.index);
  for (const unsigned level : gray) {
    *pixel++ = 16 + level * 219 / 255;
    *pixel++ = 128;
  }
  buffer.timestamp = {5000 + sent / 10, sent % 10 * 100'000};
  buffer.sequence = sent++;
  return describe(buffer);
}

int answer(unsigned request, void* argument) {
  switch (request) {
    case VIDIOC_QUERYCAP:
      static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT: {
      v4l2_pix_format& format = static_cast<v4l2_format*>(argument)->fmt.pix;
      format = {};
      format.width = width;
      format.height = height;
      format.pixelformat = V4L2_PIX_FMT_YUYV;
      format.bytesperline = 2 * width;
      format.sizeimage = frame_bytes;
      return 0;
    }
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, 10};
      return 0;
    case VIDIOC_REQBUFS:
      static_cast<v4l2_requestbuffers*>(argument)->count = buffer_count;
      return 0;
    case VIDIOC_QUERYBUF:
      return describe(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_QBUF:
      queued.push_back(static_cast<v4l2_buffer*>(argument)->index);
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
      return 0;
    default:
      return fail(EINVAL);
  }
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" int ioctl(int descriptor, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (is_camera(descriptor)) return answer(static_cast<unsigned>(request), argument);
  return real<decltype(ioctl)>("ioctl")(descriptor, request, argument);
}

extern "C" void* mmap(void* address, size_t length, int protection, int flags, int descriptor, off_t offset) {
  void* memory = real<decltype(mmap)>("mmap")(address, length, protection, flags, descriptor, offset);
  if (is_camera(descriptor)) buffers.at(offset / getpagesize()) = static_cast<unsigned char*>(memory);
  return memory;
}

extern "C" void* mmap64(void* address, size_t length, int protection, int flags, int descriptor,
                        off_t offset) {
  return mmap(address, length, protection, flags, descriptor, offset);
}
#pragma GCC visibility pop
