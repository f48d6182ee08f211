#include "options/telemetry_schema.hpp"

namespace lktrack::options {

OptionGroup telemetry_group(TelemetryOptions& /*telemetry*/) {
  return {"IMU and GPS", {}, OptionGroup::Role::parameters};
}

void check_telemetry(const JobOptions& /*job*/) {}

}  // namespace lktrack::options
