"""Motions that are planned ahead: their files, their optimisation and their playback."""
