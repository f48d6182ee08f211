%YAML:1.0
Camera.type: "KannalaBrandt8"
Camera1.fx: 500.25
Camera1.fy: 501.5
Camera1.cx: 318.75
Camera1.cy: 241.125
Camera1.k1: 0.01
Camera1.k2: -0.02
Camera1.k3: 0.03
Camera1.k4: -0.04
Camera2.fx: 400
Camera.width: 640
Camera.height: 480
