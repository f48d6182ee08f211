#pragma once

#include <filesystem>

#include "core/followed.hpp"

namespace lktrack::io {

/// A table with x and y, and optionally frame, track_id and name. Rows that share an id or a name are keys of
/// one point. Points without an id get the lowest free ones, and all are sorted by id. Throws InputError.
std::vector<Query> read_queries(const std::filesystem::path& path);

}  // namespace lktrack::io
