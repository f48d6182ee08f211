cameras:
  - camera:
      image_height: 480
      image_width: 640
      type: pinhole
      intrinsics: {cols: 1, rows: 4, data: [500.25, 501.5, 318.75, 241.125]}
      distortion:
        type: equidistant
        parameters: {cols: 1, rows: 4, data: [0.01, -0.02, 0.03, -0.04]}
