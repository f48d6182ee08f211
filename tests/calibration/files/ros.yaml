image_width: 640
image_height: 480
camera_name: front
camera_matrix:
  rows: 3
  cols: 3
  data: [500.25, 0, 318.75, 0, 501.5, 241.125, 0, 0, 1]
distortion_model: rational_polynomial
distortion_coefficients:
  rows: 1
  cols: 8
  data: [-0.25, 0.125, 0.001, -0.002, 0.03, 0.4, 0.5, 0.6]
projection_matrix:
  rows: 3
  cols: 4
  data: [450, 0, 300, 0, 0, 450, 200, 0, 0, 0, 1, 0]
