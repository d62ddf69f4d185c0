"""Watching, tuning and driving a robot from another computer: both ends of the link over LCM."""
