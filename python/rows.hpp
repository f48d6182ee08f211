#pragma once

// The results as tables, with the columns of lktrack's files.

#include "core/live_pose.hpp"
#include "export/chosen/exporter.hpp"
#include "io/followed_spool.hpp"
#include "table.hpp"

namespace lktrack::python {

Table track_rows(const Result& result);
Table trajectory_rows(const Result& result);
Table point_rows(const Result& result);
Table live_row(const ProvisionalPose& pose);
/// The column `name` is left blank, with room for the longest.
Table followed_rows(const exports::Choice& choice, const io::FollowedSpool& frames, bool is_measured);
Table plane_rows(const io::FollowedSpool& frames);

}  // namespace lktrack::python
