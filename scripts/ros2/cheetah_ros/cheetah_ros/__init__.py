"""The ROS 2 node of Cheetah Control. It needs only rclpy and the standard messages."""
