#pragma once

namespace lktrack::options {

struct TelemetryOptions {};

}  // namespace lktrack::options
