#include "bindings.hpp"
#include "lktrack/job.hpp"

namespace lktrack::python {
namespace {

/// The exception classes are written in Python, where each can have two bases.
void translate_error(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("lktrack.errors")
            .attr("error_for")(static_cast<int>(error.status()), bytes_of(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

}  // namespace
}  // namespace lktrack::python

NB_MODULE(_core, module) {
  using namespace lktrack::python;
  // A job that a global variable holds is not freed before the interpreter ends, and that is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = lktrack::version();
  bind_result(module);
  bind_jobs(module);
  bind_stream(module);
  bind_optical_flow(module);
}
