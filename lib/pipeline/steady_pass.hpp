#pragma once

#include "io/output_file.hpp"
#include "pipeline/job.hpp"
#include "stabilize/shot.hpp"

namespace lktrack::pipeline {

/// The second pass of `stabilize`: decodes the clip again, warps the frames of `shots`, and encodes them into
/// `file` with the clip's sound. After an interruption the file is a shorter video. Returns its frames.
/// The hooks must have a pool of devices.
std::int64_t write_steady_video(const JobOptions& options, const JobHooks& hooks,
                                const std::vector<stabilize::Shot>& shots, const io::OutputFile& file,
                                SteadyReport& steady, std::vector<std::string>& warnings);

}  // namespace lktrack::pipeline
