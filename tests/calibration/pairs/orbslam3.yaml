%YAML:1.0
Camera.type: "PinHole"
Camera1.fx: 500
Camera1.fy: 501
Camera1.cx: 318
Camera1.cy: 241
Camera1.k1: -0.25
Camera1.k2: 0.125
Camera1.p1: 0
Camera1.p2: 0
Camera2.fx: 510
Camera2.fy: 511
Camera2.cx: 322
Camera2.cy: 238
Camera2.k1: -0.2
Camera2.k2: 0.1
Camera2.p1: 0
Camera2.p2: 0
Camera.width: 640
Camera.height: 480
Stereo.T_c1_c2: !!opencv-matrix
   rows: 4
   cols: 4
   dt: d
   data: [0.96, 0, -0.28, 0.125, 0, 1, 0, 0, 0.28, 0, 0.96, 0, 0, 0, 0, 1]
