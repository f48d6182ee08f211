#include "sensors/geodesy.hpp"

#include <GeographicLib/LocalCartesian.hpp>

namespace lktrack::sensors {

std::vector<Vec3d> to_local(const Geodetic& origin, std::span<const GpsFix> fixes) {
  const GeographicLib::LocalCartesian frame(origin.latitude, origin.longitude, origin.height);
  std::vector<Vec3d> points;
  for (const auto& [time, place] : fixes) {
    Vec3d& point = points.emplace_back();
    frame.Forward(place.latitude, place.longitude, place.height, point[0], point[1], point[2]);
  }
  return points;
}

std::vector<Geodetic> to_geodetic(const Geodetic& origin, std::span<const Vec3d> points) {
  const GeographicLib::LocalCartesian frame(origin.latitude, origin.longitude, origin.height);
  std::vector<Geodetic> places;
  for (const Vec3d& point : points) {
    Geodetic& place = places.emplace_back();
    frame.Reverse(point[0], point[1], point[2], place.latitude, place.longitude, place.height);
  }
  return places;
}

}  // namespace lktrack::sensors
