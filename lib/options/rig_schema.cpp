#include "options/rig_schema.hpp"

namespace lktrack::options {

OptionGroup rig_group(RigOptions& /*rig*/) {
  return {"Stereo and 360°", {}, OptionGroup::Role::parameters};
}

void check_rig(const JobOptions& /*job*/) {}

}  // namespace lktrack::options
