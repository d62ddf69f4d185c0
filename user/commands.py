"""The controllers' programs. Each loads its controller only after reading its arguments."""

from robot import main


def mit_ctrl() -> None:
    """Run MITController."""
    main("mit")


def mcspi_ctrl() -> None:
    """Run MiniCheetahSpiController."""
    main("mcspi")


def jpos_ctrl() -> None:
    """Run JPosController."""
    main("jpos")


def leg_invdyn_ctrl() -> None:
    """Run LegInvDynController."""
    main("leg-invdyn")


def policy_ctrl() -> None:
    """Run PolicyController."""
    main("policy")


def trajectory_ctrl() -> None:
    """Run TrajectoryController."""
    main("trajectory")
