#include "stabilize/warper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/errors.hpp"
#include "tracking/opencl.hpp"

namespace lktrack::stabilize {
namespace {

constexpr const char* warp_source =
#include "warp.cl.inc"
    ;

/// The side of a cell of the mesh, in pixels. The warp bends so little that straight lines do within one.
constexpr int cell = 16;

/// Where the first sample of colour lies among the pixels. Without a tag it is on the left, as in H.264.
cl_float2 chroma_siting(AVChromaLocation location) {
  switch (location) {
    case AVCHROMA_LOC_CENTER:
      return {{0.5F, 0.5F}};
    case AVCHROMA_LOC_TOPLEFT:
      return {{0, 0}};
    case AVCHROMA_LOC_TOP:
      return {{0.5F, 0}};
    case AVCHROMA_LOC_BOTTOMLEFT:
      return {{0, 1}};
    case AVCHROMA_LOC_BOTTOM:
      return {{0.5F, 1}};
    default:
      return {{0, 0.5F}};
  }
}

}  // namespace

/// Between the pixels of the stored picture and those of the upright frame.
class Turn {
 public:
  explicit Turn(const video::PlanarFormat& stored) {
    const double mirror = stored.orientation.mirrored ? -1 : 1;
    axes_ = {mirror, 0, 0, 1};
    for (int angle = 0; angle < stored.orientation.rotation; angle += 90)
      axes_ = Matrix<double, 2, 2>{0, -1, 1, 0} * axes_;
    stored_centre_ = Vec2d{stored.width - 1.0, stored.height - 1.0} / 2;
    upright_centre_ =
        stored.orientation.swaps_axes() ? Vec2d{stored_centre_[1], stored_centre_[0]} : stored_centre_;
  }

  Vec2d upright(const Vec2d& pixel) const { return axes_ * (pixel - stored_centre_) + upright_centre_; }
  Vec2d stored(const Vec2d& pixel) const {
    return transpose(axes_) * (pixel - upright_centre_) + stored_centre_;
  }

 private:
  Matrix<double, 2, 2> axes_;
  Vec2d stored_centre_, upright_centre_;
};

class Warper::Implementation {
 public:
  Implementation(std::shared_ptr<tracking::TrackerDevice> device, const video::PlanarFormat& source)
      : format(source), owner_(std::move(device)), device_(owner_->impl()), source_(source), turn_(source) {
    format.width &= ~1;
    format.height &= ~1;
    columns_ = (format.width - 1) / cell + 2;
    mesh_.resize(static_cast<std::size_t>(columns_) * ((format.height - 1) / cell + 2));
    try {
      queue_ = cl::CommandQueue(device_.context, device_.device);
      const std::string flags = fmt::format("-cl-mad-enable -DBITS={} -DCELL={} -DIS_CPU={:d}", format.bits,
                                            cell, device_.info.type == tracking::OpenClDeviceInfo::Type::cpu);
      kernel_ = cl::Kernel(tracking::build_cached(device_.context, device_.device, warp_source, flags),
                           "warp_plane");
      group_ =
          std::bit_floor(std::min({std::size_t{32}, device_.limits.group,
                                   kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.device)}));
      reserve(mesh_buffer_, mesh_.size() * sizeof(cl_float2));
      for (int plane = 0; plane < 3; ++plane) {
        // Decoders pad their rows, and a wider stride only makes warp() reserve again.
        const int shift = plane > 0 ? 1 : 0;
        const std::size_t bytes =
            std::size_t{sample_bytes()} * ((source.width >> shift) + 128) * ((source.height >> shift) + 1);
        reserve(sources_.at(plane), bytes);
        reserve(results_.at(plane), bytes);
      }
    } catch (const cl::Error& error) {
      device_.fail(error);
    }
  }

  video::AvPointer<AVFrame> warp(const AVFrame& source, const Shot& shot, const FrameMotion& frame) {
    fill_mesh(shot, frame);
    video::AvPointer<AVFrame> result = format.make_frame();
    try {
      // The copies do not wait, so the queue must be empty before their memory goes, even after a failure.
      const std::unique_ptr<_cl_command_queue, decltype(&clFinish)> drain(queue_(), clFinish);
      queue_.enqueueWriteBuffer(mesh_buffer_.buffer, CL_FALSE, 0, mesh_.size() * sizeof(cl_float2),
                                mesh_.data());
      for (int plane = 0; plane < 3; ++plane) enqueue_plane(source, *result, plane);
      queue_.finish();
    } catch (const cl::Error& error) {
      device_.fail(error);
    }
    return result;
  }

  video::PlanarFormat format;

 private:
  struct Memory {
    cl::Buffer buffer;
    std::size_t bytes = 0;
  };

  unsigned sample_bytes() const { return format.bits > 8 ? 2 : 1; }

  void reserve(Memory& memory, std::size_t bytes) {
    if (bytes <= memory.bytes) return;
    reserved_ += bytes - memory.bytes;
    if (bytes > device_.limits.allocation || reserved_ > device_.limits.memory) {
      throw DeviceError(fmt::format(
          "OpenCL device {} has too little memory to warp {}x{} frames; choose another with --tracker",
          device_.info.name, source_.width, source_.height));
    }
    memory.buffer = cl::Buffer(device_.context, CL_MEM_READ_WRITE, bytes);
    memory.bytes = bytes;
  }

  void fill_mesh(const Shot& shot, const FrameMotion& frame) {
    if (shot_ != &shot) {
      shot_ = &shot;
      rays_.clear();
      for (int node = 0; node < std::ssize(mesh_); ++node) {
        const int column = node % columns_, row = node / columns_;
        rays_.push_back(shot.steady_ray(turn_.upright(Vec2d{1.0 * column, 1.0 * row} * cell), shot.kept));
      }
    }
    const SourceView view(shot, frame);
    for (std::size_t node = 0; node < mesh_.size(); ++node) {
      const Vec2d pixel = turn_.stored(view.pixel_of(rays_[node]));
      // The last nodes lie past the picture, where a lens may give any number. The kernel needs modest ones.
      for (int axis = 0; axis < 2; ++axis)
        mesh_[node].s[axis] = static_cast<float>(std::fmin(std::fmax(pixel[axis], -1e5), 1e5));
    }
  }

  void enqueue_plane(const AVFrame& source, AVFrame& result, int plane) {
    const int shift = plane > 0 ? 1 : 0, unit = static_cast<int>(sample_bytes());
    const int width = (source_.width + shift) >> shift, height = (source_.height + shift) >> shift;
    const cl_int2 size = {{format.width >> shift, format.height >> shift}};
    const std::size_t read = static_cast<std::size_t>(source.linesize[plane]) * (height - 1) + width * unit;
    const std::size_t written = static_cast<std::size_t>(result.linesize[plane]) * size.s[1];
    Memory &from = sources_.at(plane), &to = results_.at(plane);
    reserve(from, read);
    reserve(to, written);
    queue_.enqueueWriteBuffer(from.buffer, CL_FALSE, 0, read, source.data[plane]);
    kernel_.setArg(0, from.buffer);
    kernel_.setArg(1, to.buffer);
    kernel_.setArg(2, mesh_buffer_.buffer);
    kernel_.setArg(3, columns_);
    kernel_.setArg(4, cl_int4{{width, height, source.linesize[plane] / unit, result.linesize[plane] / unit}});
    kernel_.setArg(5, size);
    kernel_.setArg(6, plane > 0 ? chroma_siting(format.chroma_location) : cl_float2{{0, 0}});
    kernel_.setArg(7, static_cast<float>(1 << shift));
    const std::size_t groups = (size.s[0] + 8 * group_ - 1) / (8 * group_);
    queue_.enqueueNDRangeKernel(kernel_, cl::NullRange,
                                {groups * group_, static_cast<std::size_t>(size.s[1] + 7) / 8}, {group_, 1});
    queue_.enqueueReadBuffer(to.buffer, CL_FALSE, 0, written, result.data[plane]);
  }

  std::shared_ptr<tracking::TrackerDevice> owner_;
  tracking::TrackerDevice::Impl& device_;
  const video::PlanarFormat source_;
  const Turn turn_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  std::size_t group_ = 1;
  cl_int columns_ = 0;
  const Shot* shot_ = nullptr;
  std::vector<Vec3d> rays_;      ///< Of the mesh's nodes in `shot_`.
  std::vector<cl_float2> mesh_;  ///< Where each node lies in the stored source.
  Memory mesh_buffer_;
  std::array<Memory, 3> sources_, results_;
  std::size_t reserved_ = 0;
};

Warper::Warper(std::shared_ptr<tracking::TrackerDevice> device, const video::PlanarFormat& source)
    : implementation_(std::make_unique<Implementation>(std::move(device), source)) {}

Warper::~Warper() = default;

const video::PlanarFormat& Warper::format() const {
  return implementation_->format;
}

video::AvPointer<AVFrame> Warper::warp(const AVFrame& source, const Shot& shot, const FrameMotion& frame) {
  return implementation_->warp(source, shot, frame);
}

}  // namespace lktrack::stabilize
