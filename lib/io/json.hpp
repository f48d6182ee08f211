#pragma once

// The JSON form of the plain result types, shared by results, summaries and probes.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "core/camera_setup.hpp"
#include "core/solution.hpp"

namespace lktrack::io {

using Json = nlohmann::ordered_json;

/// One line, or with an indent a document that ends in a newline. File names need not be UTF-8, so bytes
/// that are not become U+FFFD.
std::string dump_json(const Json& value, int indent = -1);

Json camera_json(const Camera& camera);
Json calibration_json(const CameraEstimate& estimate);

/// `segments`, `losses`, `revisits`, `verdict` and `reasons`, and `imu` if one was used.
Json solution_json(const Solution& solution);

/// All that solving needs besides the tracks.
Json setup_json(const CameraSetup& options);
/// Throws Json::exception or std::invalid_argument.
CameraSetup setup_from_json(const Json& json);

}  // namespace lktrack::io
