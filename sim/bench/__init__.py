"""Timing and memory: what `cheetah-sim bench` measures."""
