sensor_type: imu
T_BS:
  cols: 4
  rows: 4
  data: [1, 0, 0, 0.1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
gyroscope_noise_density: 2.0e-04
accelerometer_noise_density: 4.0e-3
accelerometer_random_walk: 5.0e-3
