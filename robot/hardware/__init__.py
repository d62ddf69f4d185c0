"""Running a controller on a robot: its own process, the watchdog's, and the station's."""
