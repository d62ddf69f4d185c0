"""python -m sim: the cheetah-sim command."""

from sim.cli import main

main()
