#include "renderer/telemetry.hpp"

namespace lktrack::render {

void add_telemetry_options(CLI::App&, Telemetry&) {}

void write_telemetry(const Renderer&, const Telemetry&, std::uint32_t, const std::filesystem::path&) {}

}  // namespace lktrack::render
