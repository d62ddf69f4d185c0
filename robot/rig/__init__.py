"""What is wired where: the rig file, and the presets of motors."""
