"""The protocol by which windows and scripts watch, tune and drive a robot or a simulator."""
