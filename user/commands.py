"""The controllers' programs. Each loads its controller only after reading its arguments."""

from robot import main


def mit_ctrl() -> None:
    """Run MITController."""
    main("mit")


def mcspi_ctrl() -> None:
    """Run MiniCheetahSpiController."""
    main("mcspi")
