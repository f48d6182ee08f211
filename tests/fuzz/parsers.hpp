#pragma once

// Each function gives the same bytes to a family of parsers, and returns how many accepted them. A parser may
// refuse with an InputError or a UsageError. Any other exception, or a result that breaks the parser's
// promises, escapes as a failure.

#include <stdexcept>
#include <string_view>

#include "core/errors.hpp"

namespace lktrack::fuzz {

int parse_as_calibrations(std::string_view bytes);
int parse_as_timestamps(std::string_view bytes);
int parse_as_manifests(std::string_view bytes);

/// Points, tracks, trajectories and JSON results.
int parse_as_tables(std::string_view bytes);

/// Positions, names of images, EXIF blocks and NAL units.
int parse_as_inputs(std::string_view bytes);

/// The logs of an IMU and of GPS, GPMF payloads, and IMU calibrations.
int parse_as_telemetry(std::string_view bytes);

inline void expect(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

template <class Parser>
int accepts(Parser parser, std::string_view bytes) {
  try {
    parser(bytes);
    return 1;
  } catch (const InputError&) {
    return 0;
  } catch (const UsageError&) {
    return 0;
  }
}

}  // namespace lktrack::fuzz
