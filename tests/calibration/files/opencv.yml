%YAML:1.0
calibration_time: "Mon 09:30:00"
image_Width: 640
image_Height: 480
Camera_Matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data:[ 500.25, 0., 318.75, 0., 501.5, 241.125, 0., 0., 1. ]
Distortion_Coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -0.25, 0.125, 0.001, -0.002,
       3.0e-002 ]
