#include "options/finish_schema.hpp"

#include <algorithm>

#include "io/track_ids.hpp"
#include "options/kinds.hpp"

namespace lktrack::options {
namespace {

using Kind = Option::Kind;
using enum JobKind;

std::int64_t parse_track_id(std::string_view text) {
  return number_between<std::int64_t>(text, 0, INT64_MAX);
}

Option drop_option(RepairOptions& repair) {
  Option option = input_option("drop-tracks", "Leave these tracks out: ids, or a table with track_id",
                               repair.dropped_list);
  option.value = "A,B,...|FILE";
  option.apply = [&repair](const std::string& text) {
    const auto ids = io::parse_track_ids(text);
    repair.dropped = ids.value_or(std::vector<std::int64_t>());
    repair.dropped_list = ids ? "" : text;
  };
  option.current = [&repair, file = option.current] {
    return repair.dropped.empty() ? file() : io::Json(repair.dropped);
  };
  return option;
}

Option scale_option(std::optional<world::ScaleReference>& scale) {
  const auto set = [&scale](const std::string& text) {
    const auto [tracks, metres] = split_at(text, '=', "A,B=METRES");
    const auto [first, second] = split_at(tracks, ',', "A,B=METRES");
    scale = {parse_track_id(first), parse_track_id(second), number_between(metres, 1e-9, 1e9)};
    if (first == second) throw std::invalid_argument("must name two different tracks");
  };
  const auto get = [&scale] {
    return scale ? io::Json{scale->first_track, scale->second_track, scale->metres} : io::Json();
  };
  return {"scale", "A,B=METRES", "Set the scale from the distance between two tracks", Kind::text, set, get};
}

Option ground_option(std::optional<std::vector<std::int64_t>>& ground) {
  const auto set = [&ground](const std::string& text) {
    ground.emplace();
    if (lower_case(text) == "auto") return;
    if (const auto ids = io::parse_track_ids(text)) ground = ids;
    std::ranges::sort(*ground);
    if (ground->size() < 3 || std::ranges::adjacent_find(*ground) != ground->end())
      throw std::invalid_argument("must be auto, or the ids of three or more different tracks");
  };
  const auto get = [&ground] {
    return !ground ? io::Json() : ground->empty() ? io::Json("auto") : io::Json(*ground);
  };
  return Option{"ground",   "auto|A,B,C", "Put the floor, or the plane of these tracks, at height 0",
                Kind::text, set,          get}
      .with_choices({"auto"});
}

}  // namespace

OptionGroup repair_group(RepairOptions& repair) {
  return {"Repair",
          {drop_option(repair).needing_solve().also_in({solve}),
           number_option("drop-above", "PX", "Solve again without the tracks whose RMS error is larger",
                         repair.drop_above, 1e-3, 1e6)
               .needing_solve()
               .also_in({solve}),
           input_option("add-tracks", "Trust these tracks too, such as the result of follow", repair.added)
               .only_in({solve})},
          OptionGroup::Role::parameters};
}

OptionGroup world_group(world::Options& world) {
  return {"World",
          {ground_option(world.ground).needing_solve().also_in({solve}),
           number_option("origin", "A", "Put the origin at this track", world.origin, std::int64_t{0},
                         std::int64_t{INT64_MAX})
               .needing_solve()
               .also_in({solve}),
           choice_option("up", "The axis that points up [z with --ground]", world.up,
                         std::span(up_axis_names).first(2))
               .needing_solve()
               .also_in({solve}),
           scale_option(world.scale).needing_solve().also_in({solve})},
          OptionGroup::Role::outputs};
}

}  // namespace lktrack::options
