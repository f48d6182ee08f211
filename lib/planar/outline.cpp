#include "planar/outline.hpp"

namespace lktrack::planar {
namespace {

constexpr int piece_columns = 12;
constexpr int longest_reach = 16;

/// How unlike two grays are. 1 is more than noise and uneven light explain.
double gray_distance(double gray, double known) {
  return std::abs(gray - known) / (12 + 0.15 * known);
}

/// The picture across a piece of a side, averaged along it. Offsets are in samples, and grow outwards.
class Profile {
 public:
  Profile(const View& view, const Grid& seen, int reach) : middle_(reach + border) {
    const int rows = 2 * middle_ + 1;
    std::array<float, static_cast<std::size_t>(most_rows) * piece_columns> samples;
    const double across = std::abs(cv::determinant(seen.axes)) / std::hypot(seen.axes(0, 0), seen.axes(1, 0));
    view.sample(seen, view.level_for(across), {piece_columns, rows}, samples);
    for (int row = 0; row < rows; ++row)
      for (int i = row * piece_columns; i < (row + 1) * piece_columns; ++i) {
        gray_[row] += samples[i] / piece_columns;
        if (row > 0 && row + 1 < rows)
          roughness_[row] +=
              std::abs(samples[i + piece_columns] - samples[i - piece_columns]) / piece_columns;
      }
  }

  /// From 0 to 1: how clearly a straight step lies here, and not shading or texture.
  double step(int offset) const {
    const double here = rise(offset), height = std::abs(here);
    if (height <= std::abs(rise(offset - 1)) || height < std::abs(rise(offset + 1))) return 0;
    const double above_shading = (here - (rise(offset - 3) + rise(offset + 3)) / 2) * (here > 0 ? 1 : -1);
    return ramp(above_shading, 1.5, 6) * ramp(height / roughness_[middle_ + offset], 0.5, 0.8);
  }

  /// The summit of a parabola through the step's slopes.
  double exact(int offset) const {
    const double a = std::abs(rise(offset - 1)), b = std::abs(rise(offset)), c = std::abs(rise(offset + 1));
    return offset + (c - a) / (2 * (2 * b - a - c));
  }

  Banks banks(int offset) const {
    const float* const gray = &gray_[middle_ + offset];
    return {(gray[-2] + gray[-3]) / 2, (gray[2] + gray[3]) / 2};
  }

  /// Whether no clear step or texture lies between two offsets, both included.
  bool is_even(int first, int last) const {
    for (int offset = first; offset <= last; ++offset)
      if (roughness_[middle_ + offset] > 6 + 0.05 * gray_[middle_ + offset]) return false;
    return true;
  }

  /// The step, and how like the edge's own it is.
  double likeness(int offset, const Patch& edge, const Banks& lately) const {
    const double clarity = step(offset);
    if (clarity == 0) return 0;
    const Banks now = banks(offset);
    double least = 2;
    for (const Banks& known : {edge.banks, lately})
      for (int i = 0; i < 2; ++i)
        if (edge.is_steady[i]) least = std::min(least, gray_distance(now[i], known[i]));
    return clarity * (1 - ramp(least, 0.7, 1.7));
  }

 private:
  static constexpr int border = 4, most_rows = 2 * (longest_reach + border) + 1;

  double rise(int offset) const { return gray_[middle_ + offset + 1] - gray_[middle_ + offset - 1]; }

  int middle_;
  std::array<float, most_rows> gray_{}, roughness_{};
};

/// Where a piece's middle lies along its side. The pieces stop short of the corners, which may be round.
double along_side(int piece) {
  return 0.05 + 0.9 * (piece + 0.5) / pieces_of_side;
}

/// A line by its offsets at the side's two corners.
struct Line {
  double first = 0, last = 0;
  double votes = 0;

  double at(int piece) const { return first + (last - first) * along_side(piece); }
};

/// For each piece of a side, how well each offset from −longest_reach on would suit it.
class Votes {
 public:
  /// Shared with the neighbouring offsets, since a line passes between them.
  void add(int piece, int offset, double vote) {
    for (int i = std::max(offset - 1, -longest_reach); i <= std::min(offset + 1, longest_reach); ++i) {
      double& kept = votes_[piece][i + longest_reach];
      kept = std::max(kept, i == offset ? vote : 0.7 * vote);
    }
  }

  /// The Hough transform's best line from `low` to `high`, less `toll` for each sample of a mean offset.
  Line best(int low, int high, int max_tilt, double toll) const {
    Line best;
    for (int first = low; first <= high; ++first)
      for (int last = std::max(low, first - max_tilt); last <= std::min(high, first + max_tilt); ++last) {
        Line line{1.0 * first, 1.0 * last, -toll * (std::abs(first + last) / 2.0 + std::abs(first - last))};
        for (int piece = 0; piece < pieces_of_side; ++piece)
          line.votes += votes_[piece][cvRound(line.at(piece)) + longest_reach];
        if (line.votes > best.votes) best = line;
      }
    return best;
  }

  Votes& operator+=(const Votes& other) {
    for (int piece = 0; piece < pieces_of_side; ++piece)
      for (std::size_t i = 0; i < votes_[piece].size(); ++i) votes_[piece][i] += other.votes_[piece][i];
    return *this;
  }

 private:
  std::array<std::array<double, 2 * longest_reach + 1>, pieces_of_side> votes_{};
};

/// Whether most of a side's pieces have one gray.
bool are_alike(const std::vector<double>& grays) {
  return std::ranges::any_of(grays, [&](double known) {
    return std::ranges::count_if(grays, [&](double gray) { return gray_distance(gray, known) < 0.7; }) >=
           pieces_of_side * 7 / 10;
  });
}

/// The key frame across one side. Its profiles reach outwards, so the side itself is at the offset `own`.
class SideSurvey {
 public:
  static constexpr int slip = 3;  ///< Of a click, in samples.
  static constexpr int own = slip - longest_reach;

  SideSurvey(const Warp& key, const Quad& corners, int side, double spacing)
      : side_(side),
        corner_(corners[side]),
        along_(corners[(side + 1) % 4] - corner_),
        out_(outward(corners, side) * spacing) {
    for (int piece = 0; piece < pieces_of_side; ++piece) {
      std::optional<Grid> seen = key.project(grid_at(piece, own));
      if (!seen) continue;
      seen->centre -= seen->axes * Point(0, own);
      const Profile& profile = profiles_[piece].emplace(key.view, *seen, longest_reach);
      for (int offset = -longest_reach; offset <= longest_reach; ++offset)
        votes_.add(piece, offset, profile.step(offset));
    }
  }

  /// The first line between two offsets.
  std::optional<Line> next_line(int low, int high) const {
    for (; low < std::min(high, longest_reach); ++low) {
      const auto best_within = [&](int width) {
        return votes_.best(low, std::min(low + width, longest_reach), slip, 0.01);
      };
      if (best_within(slip).votes >= 0.6 * pieces_of_side) return best_within(slip + 1);
    }
    return {};
  }

  /// Whether a band of one even gray lies between two lines, as it does on a screen's frame.
  bool is_band(const Line& inner, const Line& outer) const {
    std::vector<double> grays;
    for (int piece = 0; piece < pieces_of_side; ++piece) {
      const int first = cvRound(inner.at(piece));
      if (profiles_[piece] &&
          profiles_[piece]->is_even(first + 3, std::min(cvRound(outer.at(piece)) - 3, longest_reach)))
        grays.push_back(profiles_[piece]->banks(first)[1]);
    }
    return are_alike(grays);
  }

  /// Whether one gray lies just inside a line, as it does if the corners are those of the frame itself.
  bool is_rim(const Line& line) const {
    std::vector<double> grays;
    for (int piece = 0; piece < pieces_of_side; ++piece)
      if (const std::optional<Profile>& profile = profiles_[piece])
        grays.push_back(profile->banks(cvRound(line.at(piece)))[0]);
    return are_alike(grays);
  }

  void add_edges(const Line& line, int number, std::array<bool, 2> is_steady,
                 std::vector<Patch>& edges) const {
    for (int piece = 0; piece < pieces_of_side; ++piece) {
      const std::optional<Profile>& profile = profiles_[piece];
      if (!profile) continue;
      const int near = cvRound(line.at(piece));
      double offset = line.at(piece), clarity = 0.3;
      for (int i = std::max(near - 1, -longest_reach); i <= std::min(near + 1, longest_reach); ++i) {
        if (profile->step(i) <= clarity) continue;
        offset = profile->exact(i);
        clarity = profile->step(i);
      }
      edges.push_back({.grid = grid_at(piece, offset),
                       .role = Role::outline,
                       .strength = clarity,
                       .directions = {0, 0, 0, 1},
                       .cell = {side_ * pieces_of_side + piece, number},
                       .banks = profile->banks(std::clamp(cvRound(offset), -longest_reach, longest_reach)),
                       .is_steady = is_steady});
    }
  }

 private:
  Grid grid_at(int piece, double offset) const {
    const Point u = along_ * (0.9 / pieces_of_side / piece_columns);
    return {corner_ + along_ * along_side(piece) + out_ * (offset - own), {u[0], out_[0], u[1], out_[1]}};
  }

  int side_;
  Point corner_, along_, out_;
  std::array<std::optional<Profile>, pieces_of_side> profiles_;
  Votes votes_;
};

}  // namespace

Outline find_outline(const Warp& key, const Quad& corners, double spacing, const Options& options) {
  constexpr int own = SideSurvey::own, slip = SideSurvey::slip;
  const int farthest = own + cvRound(2 * options.margin / spacing);
  struct Side {
    SideSurvey survey;
    std::optional<Line> inner{}, outer{};

    /// The border between a dark screen and its frame may only show later, so the side stands in for it.
    Line border() const { return inner.value_or(Line{own, own}); }
  };
  std::vector<Side> sides;
  sides.reserve(4);
  for (int i = 0; i < 4; ++i) {
    Side& side = sides.emplace_back(Side{{key, corners, i, spacing}});
    side.inner = side.survey.next_line(own - slip, own);
    if (side.inner && side.inner->first + side.inner->last >= 2 * (own + slip)) side.inner.reset();
    const Line border = side.border();
    side.outer = side.survey.next_line(cvRound(std::max(border.first, border.last)) + 2, farthest);
    if (side.outer && !side.survey.is_band(border, *side.outer)) side.outer.reset();
  }
  if (std::ranges::count_if(sides, [](const Side& side) { return side.inner || side.outer; }) < 3) return {};

  // A frame goes round. An outer line on one or two sides is more likely the background's.
  const bool goes_round =
      std::ranges::count_if(sides, [](const Side& side) { return side.outer.has_value(); }) >= 3;
  Outline outline;
  int rims = 0;
  for (Side& side : sides) {
    if (side.inner && !goes_round) side.outer.reset();
    const Line border = side.border();
    side.survey.add_edges(border, 0, {side.inner && !side.outer, true}, outline.edges);
    if (side.outer) side.survey.add_edges(*side.outer, 1, {true, false}, outline.edges);
    outline.framed_sides +=
        side.inner && (side.outer || side.survey.is_band(border, {border.first + 6, border.last + 6}));
    rims += side.inner && side.survey.is_rim(border);
  }
  if (rims == 4) outline.framed_sides = std::max(outline.framed_sides, 3);  // A sign has such rims too.
  return outline;
}

std::optional<Match> match_edge(const Patch& edge, const Banks& lately, const Warp& warp) {
  const std::optional<Grid> seen = warp.project(edge.grid);
  if (!seen) return {};
  constexpr int reach = 3;
  const Profile profile(warp.view, *seen, reach);
  Match match;
  double best = 0;
  for (int offset = -reach; offset <= reach; ++offset) {
    const double likeness = profile.likeness(offset, edge, lately);
    const double merit = likeness * (1 - 0.15 * std::abs(offset));
    if (merit <= best) continue;
    best = merit;
    match = {{0, profile.exact(offset)}, likeness, profile.banks(offset)};
  }
  return match;
}

Homography snap_to_outline(std::span<const Patch> patches, std::span<const Banks> lately, const Quad& corners,
                           const Warp& warp) {
  std::array<std::array<Votes, 2>, 4> votes;
  double spacing = 0;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const Patch& edge = patches[i];
    const std::optional<Grid> seen = edge.role == Role::outline ? warp.project(edge.grid) : std::nullopt;
    if (!seen) continue;
    spacing = std::hypot(edge.grid.axes(0, 1), edge.grid.axes(1, 1));
    const Profile profile(warp.view, *seen, longest_reach);
    Votes& of_line = votes[edge.cell[0] / pieces_of_side][edge.cell[1]];
    for (int offset = -longest_reach; offset <= longest_reach; ++offset)
      if (const double likeness = profile.likeness(offset, edge, lately[i]); likeness > 0)
        of_line.add(edge.cell[0] % pieces_of_side, offset, likeness * (0.5 + edge.strength) / 1.5);
  }

  std::array<cv::Vec3d, 4> sides;
  for (int side = 0; side < 4; ++side) {
    Line line = (votes[side][0] += votes[side][1]).best(-longest_reach, longest_reach, 8, 0.15);
    if (line.votes < 0.3 * pieces_of_side) line = {};
    const Point step = outward(corners, side) * spacing;
    const Point a = corners[side] + step * line.first, b = corners[(side + 1) % 4] + step * line.last;
    sides[side] = cv::Vec3d(a[0], a[1], 1).cross({b[0], b[1], 1});
  }
  Quad moved;
  for (int i = 0; i < 4; ++i) {
    const cv::Vec3d meet = sides[(i + 3) % 4].cross(sides[i]);
    moved[i] = Point{meet[0], meet[1]} / meet[2];
  }
  if (!is_convex(moved)) return warp.ideal_from_plane;
  return warp.ideal_from_plane * from_basis(moved) * from_basis(corners).inv();
}

}  // namespace lktrack::planar
