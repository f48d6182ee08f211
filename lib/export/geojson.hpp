#pragma once

#include "export/exporter.hpp"

namespace lktrack::exports {

/// The camera's path on the Earth, as RFC 7946 has it: longitude, latitude and height.
std::unique_ptr<Exporter> make_geojson_exporter(const std::filesystem::path& file);

}  // namespace lktrack::exports
