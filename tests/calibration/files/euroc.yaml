sensor_type: camera
T_BS:
  cols: 4
  rows: 4
  data: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
resolution: [640, 480]
camera_model: pinhole
intrinsics: [500.25, 501.5, 318.75, 241.125] # in pixels
distortion_model: radial-tangential
distortion_coefficients: [-0.25, 0.125, 0.001, -0.002]
