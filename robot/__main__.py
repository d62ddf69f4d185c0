"""python -m robot CONTROLLER ROBOT s: how a simulator starts a controller of any name."""

import sys

from robot.cli.controller import main

main(sys.argv[1], sys.argv[2:])
