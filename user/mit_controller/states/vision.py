"""Vision: walking at the operator's velocity, by maps of the ground."""

from cheetah.vision.chain import VisionLocomotion
from robot import RobotController
from robot.map_receiver import MapReceiver
from user.mit_controller.fsm import BALANCE_STAND, LOCOMOTION, RECOVERY_STAND, STAND_UP, VISION
from user.mit_controller.states.locomotion import LocomotionState

_CLEAR = (0.2, 0.7, 0.3)
_BARRIER = (0.85, 0.15, 0.15, 0.6)
_DRAWN_BARRIERS = 100


class Vision(LocomotionState):
    """Wants maps only while it runs. Without a fresh one, it walks blind and says so."""

    mode = VISION
    name = "Vision"
    leads_to = (STAND_UP, BALANCE_STAND, LOCOMOTION)
    entered_from = (*leads_to, RECOVERY_STAND)
    chain = VisionLocomotion
    locomotion: VisionLocomotion

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        self._maps = MapReceiver(controller)
        self._said_blind = False

    def enter(self) -> None:
        super().enter()
        self._maps.start()
        self._said_blind = False

    def exit(self) -> None:
        self._maps.stop()

    def run(self, leaving: bool) -> None:
        if scan := self._maps.take():
            self.locomotion.see(scan)
        super().run(leaving)
        if self.locomotion.overdue != self._said_blind:
            self._said_blind = self.locomotion.overdue
            change = "has no fresh map, and walks blind" if self._said_blind else "has a map again"
            self.controller.notify(f"Vision {change}.")
        if self.controller.draw.watched and self.locomotion.has_map:
            self._draw()

    def _draw(self) -> None:
        """Mark the footholds that were chosen, and the obstacles."""
        draw = self.controller.draw
        walk = self.locomotion
        for foothold in walk.feet.foothold[walk.schedule.in_stance == 0]:
            draw.sphere(foothold, 0.015, _CLEAR)
        barriers = walk.map.barriers[: walk.map.barrier_count]
        for x, y, _ in barriers[:: len(barriers) // _DRAWN_BARRIERS + 1]:
            draw.sphere((x, y, walk.estimate.position[2]), 0.015, _BARRIER)
