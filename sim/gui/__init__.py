"""The window. It is a program of its own, which only watches a simulator and sends it requests."""
