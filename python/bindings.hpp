#pragma once

// The parts of lktrack._core. Names and messages cross as bytes, since a file's name need not be UTF-8.

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "lktrack/result.hpp"

namespace lktrack::python {

namespace nb = nanobind;

using Settings = std::vector<std::pair<nb::bytes, nb::bytes>>;

inline std::string text_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

inline nb::bytes bytes_of(std::string_view text) {
  return nb::bytes(text.data(), text.size());
}

inline Options options_of(const Settings& settings) {
  Options given;
  for (const auto& [name, value] : settings) given.set(text_of(name), text_of(value));
  return given;
}

void bind_result(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_optical_flow(nb::module_& module);

}  // namespace lktrack::python
