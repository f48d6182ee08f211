cam0:
  camera_model: pinhole
  distortion_coeffs: [0.01, -0.02, 0.03, -0.04]
  distortion_model: equidistant
  intrinsics: [500.25, 501.5, 318.75, 241.125]
  resolution: [640, 480]
cam1:
  camera_model: pinhole
  distortion_coeffs: [0, 0, 0, 0]
  distortion_model: radtan
  intrinsics: [400, 400, 320, 240]
  resolution: [640, 480]
