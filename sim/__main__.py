"""python -m sim: the cheetah-sim command."""

from sim.cli.main import main

main()
