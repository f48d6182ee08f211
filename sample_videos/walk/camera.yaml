%YAML:1.0
---
image_width: 640
image_height: 360
camera_matrix: !!opencv-matrix
  rows: 3
  cols: 3
  dt: d
  data: [502.299384678, 0.000000000, 319.500000000, 0.000000000, 502.299384678, 179.500000000, 0.000000000, 0.000000000, 1.000000000]
distortion_coefficients: !!opencv-matrix
  rows: 1
  cols: 5
  dt: d
  data: [0.000000000, 0.000000000, 0.000000000, 0.000000000, 0.000000000]
