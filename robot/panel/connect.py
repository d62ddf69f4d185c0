"""Attachment: which robot a panel speaks to, as a command line gives it."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.model.robot import load_robot
from robot.panel.lcm.link import PanelLink, RobotLink
from robot.panel.lcm.transport import panel_url
from robot.panel.legacy.link import OriginalLink
from robot.panel.legacy.parameter_names import OriginalNames


@dataclasses.dataclass(frozen=True)
class Attachment:
    """The last two are for a robot that runs Cheetah-Software, which cannot tell them."""

    url: str | None = None
    original: str | None = None  # the controller of Cheetah-Software that runs there
    robot: str | None = None  # whose shape is drawn
    parameters: Sequence[str] = ()  # files with the values that it waits for

    def open(self, drives: bool) -> PanelLink:
        """Return a link, or raise InputError or LinkError. Nothing is sent yet."""
        if self.original is None:
            if self.robot or self.parameters:
                raise InputError(
                    "--robot and --parameters go with --original. Our controller tells its own"
                )
            return RobotLink(panel_url(self.url), drives)
        names = OriginalNames(self.original)
        start = names.read([Path(name) for name in self.parameters])
        robot = load_robot(self.robot or "mini-cheetah")
        return OriginalLink(panel_url(self.url), names, robot, start, drives)
