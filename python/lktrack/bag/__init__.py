"""`lktrack-bag`: the main job on the images of a ROS 1 or ROS 2 recording."""
