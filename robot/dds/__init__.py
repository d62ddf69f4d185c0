"""Topics of a DDS domain as raw bytes, with the types of Unitree's robots."""
