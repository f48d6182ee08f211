#pragma once

namespace lktrack::options {

struct RigOptions {};

}  // namespace lktrack::options
