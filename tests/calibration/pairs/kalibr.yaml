cam0:
  camera_model: pinhole
  intrinsics: [500, 501, 318, 241]
  distortion_model: radtan
  distortion_coeffs: [-0.25, 0.125, 0, 0]
  resolution: [640, 480]
cam1:
  T_cn_cnm1:
  - [0.96, 0, 0.28, -0.12]
  - [0, 1, 0, 0]
  - [-0.28, 0, 0.96, 0.035]
  - [0, 0, 0, 1]
  camera_model: pinhole
  intrinsics: [510, 511, 322, 238]
  distortion_model: radtan
  distortion_coeffs: [-0.2, 0.1, 0, 0]
  resolution: [640, 480]
