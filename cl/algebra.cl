// Small arithmetic. A 2×2 matrix is a float4 in row order.

// Operators compile to single instructions everywhere, where the built-ins' care for NaN does not.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(v, low, high) MIN(MAX(v, low), high)
#define WHERE(condition, v) ((condition) ? (vfloat)(v) : (vfloat)0)

INLINE float square(float v) {
  return v * v;
}
INLINE float norm2(float2 v) {
  return v.x * v.x + v.y * v.y;
}

#define IDENTITY ((float4)(1, 0, 0, 1))
INLINE float2 apply(float4 m, float2 v) {
  return m.xz * v.x + m.yw * v.y;
}
INLINE float4 multiply(float4 a, float4 b) {
  return a.xxzz * b.xyxy + a.yyww * b.zwzw;
}
INLINE float determinant(float4 m) {
  return m.x * m.w - m.y * m.z;
}
INLINE float4 invert(float4 m) {
  return (float4)(m.w, -m.y, -m.z, m.x) * (1 / determinant(m));
}

// The larger and the smaller singular value. The smaller is negative for a reflection.
INLINE float2 singular_values(float4 m) {
  const float turn = sqrt(square(m.x + m.w) + square(m.z - m.y));
  const float shear = sqrt(square(m.x - m.w) + square(m.z + m.y));
  return 0.5f * (float2)(turn + shear, turn - shear);
}

// The larger and the smaller eigenvalue of [xx xy; xy yy].
INLINE float2 eigenvalues(float xx, float xy, float yy) {
  const float spread = sqrt(square(xx - yy) + 4 * xy * xy);
  return 0.5f * (float2)(xx + yy + spread, xx + yy - spread);
}
