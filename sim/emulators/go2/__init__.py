"""A Unitree Go2, as a host sees it on its Ethernet port."""
