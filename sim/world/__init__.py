"""The world: a robot on a terrain, with its boards and sensors. It resets and steps."""
