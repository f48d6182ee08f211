header:
  frame_id: front
height: 480
width: 640
distortion_model: "equidistant"
D: [0.01, -0.02, 0.03, -0.04]
K: [500.25, 0, 318.75, 0, 501.5, 241.125, 0, 0, 1]
R: [1, 0, 0, 0, 1, 0, 0, 0, 1]
roi:
  height: 0
  width: 0
---
