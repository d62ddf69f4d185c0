"""A log in the window, or as a video."""
