// Lucas-Kanade between two arrays. Its caller, lktrack.calcOpticalFlowPyrLK, deals with cv2's conventions.

#include <nanobind/ndarray.h>

#include <climits>
#include <map>

#include "bindings.hpp"
#include "core/errors.hpp"
#include "tracking/pair_flow.hpp"

namespace lktrack::python {
namespace {

/// Rows, columns and channels, with any strides.
using FlowPicture = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;
using FlowRows = nb::ndarray<float, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

tracking::PictureView view_of(const FlowPicture& picture) {
  const auto side = [&](int axis) {
    return static_cast<int>(std::min<std::size_t>(picture.shape(axis), INT_MAX));
  };
  return {picture.data(), side(1), side(0), side(2), picture.stride(0), picture.stride(1), picture.stride(2)};
}

/// They are never destroyed, since a daemon thread may be using one when the process ends.
tracking::PairFlow& flow_on(std::string_view device) {
  static std::mutex mutex;
  static auto& flows = *new std::map<std::string, tracking::PairFlow, std::less<>>;
  const std::lock_guard lock(mutex);
  if (const auto known = flows.find(device); known != flows.end()) return known->second;
  return flows.try_emplace(std::string(device), std::make_shared<tracking::TrackerDevice>(device))
      .first->second;
}

/// Each of `rows` goes in as a FlowQuery and comes back as a FlowResult.
void follow_pair(const FlowPicture& previous, const FlowPicture& following, const FlowRows& rows,
                 std::pair<int, int> window, int max_level, int max_iterations, double epsilon,
                 double min_eigenvalue, std::string_view device) try {
  const nb::gil_scoped_release unlocked;
  const std::vector<tracking::FlowResult> results = flow_on(device).follow(
      view_of(previous), view_of(following),
      {reinterpret_cast<const tracking::FlowQuery*>(rows.data()), rows.shape(0)},
      {window.first, window.second, max_level, max_iterations, epsilon, min_eigenvalue});
  std::ranges::copy(results, reinterpret_cast<tracking::FlowResult*>(rows.data()));
} catch (const UsageError& error) {
  throw Error(Status::usage, error.what());
} catch (const InputError& error) {
  throw Error(Status::usage, error.what());  // The pictures are arguments here, not files.
} catch (const DeviceError& error) {
  throw Error(Status::device, error.what());
}

}  // namespace

void bind_optical_flow(nb::module_& module) {
  module.def("follow_pair", follow_pair);
}

}  // namespace lktrack::python
