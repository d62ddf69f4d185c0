"""What `cheetah-sim replay --camera` and `--layers` ask for."""

import math

from cheetah.files.errors import InputError, choose, match_name, quoted
from sim.gui.scene import annotations as layer
from sim.gui.scene.view import View

CLOCK = "Clock"  # a layer that only videos have
# Where the eye is: its azimuth and its elevation [°]. A robot starts with its nose at azimuth 0.
_CAMERAS = {
    "usual": (-108, 19),
    "quarter": (-50, 15),
    "side": (-90, 4),
    "front": (0, 8),
    "back": (180, 12),
    "top": (-90, 88),
}
_LAYERS = {
    "robot": layer.ROBOT,
    "shapes": layer.SHAPES,
    "floor": layer.FLOOR,
    "estimate": layer.GHOST,
    "forces": layer.FORCES,
    "support": layer.SUPPORT,
    "plan": layer.PLAN,
    "clock": CLOCK,
}


def frame(view: View, camera: str | None, layers: str | None) -> None:
    """Aim the camera and choose the layers, once the view has its robot."""
    if layers is None:
        view.layers.add(CLOCK)
    else:
        names = [choose("layer", name, _LAYERS) for name in layers.replace(",", " ").split()]
        view.layers = {layer.ANCHORED, *map(_LAYERS.__getitem__, names)}
    if camera is not None:
        azimuth, elevation, *distance = _viewpoint(camera)
        view.camera.azimuth = math.radians(azimuth)
        view.camera.elevation = math.radians(elevation)
        view.camera.distance = distance[0] if distance else view.camera.distance


def _viewpoint(text: str) -> tuple[float, ...]:
    if name := match_name(text, _CAMERAS):
        return _CAMERAS[name]
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        numbers = ()
    ranges = ((-360, 360), (-10, 89), (0.2, 30))
    inside = all(low <= x <= high for x, (low, high) in zip(numbers, ranges, strict=False))
    if len(numbers) not in (2, 3) or not inside:
        raise InputError(
            f"--camera: got {quoted(text)}; expected {', '.join(_CAMERAS)}, or AZIMUTH,ELEVATION "
            "and if you like ,DISTANCE: −360 to 360°, −10 to 89°, and 0.2 to 30 m"
        )
    return numbers
