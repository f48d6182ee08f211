#pragma once

#include <CLI/CLI.hpp>

#include <filesystem>

#include "renderer/renderer.hpp"

namespace lktrack::render {

struct Telemetry {};

void add_telemetry_options(CLI::App& app, Telemetry& telemetry);

void write_telemetry(const Renderer& renderer, const Telemetry& telemetry, std::uint32_t seed,
                     const std::filesystem::path& folder);

}  // namespace lktrack::render
