#pragma once

#include "export/scene.hpp"

namespace lktrack::exports {

/// What the user could do for a better solve. `mean_tracks` is the number in a frame.
std::vector<std::string> advise(const Scene& scene, double mean_tracks);

/// The job's warnings without the verdict's reasons, which have a table of their own.
std::vector<std::string> other_warnings(const Scene& scene);

}  // namespace lktrack::exports
