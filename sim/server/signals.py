"""The signals of a simulation."""

from cheetah.records import LegCommands, Operator, Report
from robot.panel.signals import RecordTape
from sim.engine.simulation import Simulation
from sim.physics.base import Truth


class Tape(RecordTape):
    """Has the truth, where a robot's has its sensors."""

    def __init__(self) -> None:
        super().__init__(
            {"true": Truth, "report": Report, "command": LegCommands, "operator": Operator}
        )

    def append(self, simulation: Simulation) -> None:
        """Note the tick that has just run."""
        records = simulation.truth, simulation.report, simulation.boards.active, simulation.operator
        self.add(simulation.time - simulation.dt, *records)
