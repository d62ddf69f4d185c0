"""Logs of a controller's ticks: writing, reading, running again, exporting and plotting them."""
