%YAML:1.0
Camera.fx: 500.25
Camera.fy: 501.5
Camera.cx: 318.75
Camera.cy: 241.125
Camera.k1: -0.25
Camera.k2: 0.125
Camera.p1: 0.001
Camera.p2: -0.002
Camera.k3: 0.03
Camera.width: 640
Camera.height: 480
Viewer.PointSize:2	
