cam0:
  camera_model: eucm
  distortion_coeffs: []
  distortion_model: none
  intrinsics: [0.629, 1.042, 191.25, 191.5, 254.75, 256.875]
  resolution: [512, 512]
