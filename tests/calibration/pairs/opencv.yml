%YAML:1.0
---
M1: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [500, 0, 318, 0, 501, 241, 0, 0, 1]
D1: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [-0.25, 0.125, 0, 0, 0]
M2: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [510, 0, 322, 0, 511, 238, 0, 0, 1]
D2: !!opencv-matrix
   rows: 1
   cols: 5
   dt: d
   data: [-0.2, 0.1, 0, 0, 0]
R: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [0.96, 0, 0.28, 0, 1, 0, -0.28, 0, 0.96]
T: !!opencv-matrix
   rows: 3
   cols: 1
   dt: d
   data: [-0.12, 0, 0.035]
