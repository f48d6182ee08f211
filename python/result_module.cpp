#include <optional>

#include "rows.hpp"
#include "watch.hpp"

namespace lktrack::python {
namespace {

template <Table (*Rows)(const Result&)>
nb::object array_of(const Result& result) {
  Table table = [&] {
    const nb::gil_scoped_release release;
    return Rows(result);
  }();
  return std::move(table).release();
}

template <class Texts>
nb::list bytes_list(const Texts& texts) {
  nb::list list;
  for (const auto& one : texts) list.append(bytes_of(one.c_str()));
  return list;
}

nb::object write_outputs(const Result& result, const Settings& settings, nb::handle progress) {
  const Options outputs = options_of(settings);
  Watch watch;
  std::optional<Result> written;
  watch.run([&] { written = result.write(outputs, watch.control()); }, progress);
  return written ? nb::cast(*written) : nb::none();
}

}  // namespace

void bind_result(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def("exit_code", [](const Result& result) { return static_cast<int>(result.status()); })
      .def("errors", [](const Result& result) { return bytes_list(result.errors()); })
      .def("warnings", [](const Result& result) { return bytes_list(result.warnings()); })
      .def("files", [](const Result& result) { return bytes_list(result.files()); })
      .def("summary", [](const Result& result) { return bytes_of(result.summary()); })
      .def("verdict", &Result::verdict)
      .def("tracks", array_of<track_rows>)
      .def("trajectory", array_of<trajectory_rows>)
      .def("points", array_of<point_rows>)
      .def("write", write_outputs, nb::arg("settings"), nb::arg("progress").none());
}

}  // namespace lktrack::python
