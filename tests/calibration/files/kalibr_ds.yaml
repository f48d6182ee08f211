cam0:
  camera_model: ds
  distortion_coeffs: []
  distortion_model: none
  intrinsics: [-0.172, 0.593, 158.25, 158.5, 254.75, 256.875]
  resolution: [512, 512]
