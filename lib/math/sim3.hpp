#pragma once

#include "math/se3.hpp"

namespace lktrack {
inline namespace math {

/// The similarity x ↦ s·R·x + t, which relates two monocular maps. Named like SE3.
template <class T>
struct Sim3 {
  Quaternion<T> rotation;
  Vec3<T> translation;
  T scale = 1;

  LKTRACK_HD static Sim3 from(const SE3<T>& rigid) { return {rigid.rotation, rigid.translation, 1}; }

  LKTRACK_HD friend Vec3<T> operator*(const Sim3& a, const Vec3<T>& point) {
    return a.scale * rotate_unit(a.rotation, point) + a.translation;
  }
  LKTRACK_HD friend Sim3 operator*(const Sim3& a, const Sim3& b) {
    return {unit(a.rotation * b.rotation), a * b.translation, a.scale * b.scale};
  }
};

using Sim3d = Sim3<double>;

template <class T>
LKTRACK_HD Sim3<T> inverse(const Sim3<T>& a) {
  return {conjugate(a.rotation), inverse_rotate_unit(a.rotation, a.translation) / -a.scale, 1 / a.scale};
}

/// The rigid camera that sees the same image as a similarity cam_from_world: projection ignores scale.
template <class T>
LKTRACK_HD SE3<T> to_rigid_camera(const Sim3<T>& cam_from_world) {
  return {cam_from_world.rotation, cam_from_world.translation / cam_from_world.scale};
}

}  // namespace math
}  // namespace lktrack
