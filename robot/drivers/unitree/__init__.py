"""A Unitree Go2, over its Ethernet port."""
