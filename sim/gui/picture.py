"""Photographer: a picture of the window's scene, drawn with no display, Qt or OpenGL."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from cheetah.files.errors import InputError
from cheetah.files.schema import FileModel, validate
from robot.process.messages import Message
from sim.gui.colors import SKY, rgba
from sim.gui.scene.camera import Camera, seen_from
from sim.gui.scene.looks import MEDIUM, load_looks
from sim.gui.scene.rasterizer import rasterize
from sim.gui.scene.robot_mesh import Figure
from sim.gui.scene.solids import Array, Vertices, rotation_of, unit
from sim.gui.scene.terrain_mesh import Ground

MAX_SIDE = 2048  # [px]
_SMOOTHED = 800 * 600  # [px] up to which a picture is drawn at twice its size, to smooth its edges
_TOWARD_SUN = unit(np.array([0.22, 0.12, 1.0]))
_SHADOW_PIXELS = 256
_SHADE = 0.78  # of the light, in the robot's shadow
_SQUARE = 0.5  # [m] of the ground's checks
_DARKER = 0.965  # every other square


class _View(FileModel):
    width: int = Field(ge=1, le=MAX_SIDE)
    height: int = Field(ge=1, le=MAX_SIDE)
    azimuth: float | None = None
    elevation: float | None = Field(None, ge=-1.57, le=1.571)
    distance: float | None = Field(None, ge=0.1, le=100)


class Photographer:
    """Takes a robot's shape and a terrain as the topic `world` has them."""

    def __init__(self, robot: Message, terrain: Message) -> None:
        self._figure = Figure(robot)
        if any(robot.get("visuals", ())):
            self._figure.dress(load_looks(robot["visuals"], self._figure.size))
        self._ground = Ground(terrain)

    def picture(self, state: Message, *view: float | None) -> NDArray[np.uint8]:
        """Return (height, width, 3) in RGB. `view` is the fields of _View, in order."""
        wanted = validate(_View, dict(zip(_View.model_fields, view, strict=True)))
        position = np.array(state["position"])
        if not np.isfinite(position).all():
            raise InputError("the physics has diverged, so there is nothing to draw")
        camera = Camera()
        camera.frame(self._figure.size)
        camera.follow(position, 0.0)
        vars(camera).update(wanted.model_dump(exclude={"width", "height"}, exclude_none=True))
        self._ground.look_at(camera.focus, floor=True)
        R = rotation_of(state["quat"])
        robot = self._figure.solid(state["q"], MEDIUM)
        robot[:, :3] = robot[:, :3] @ R.T + position
        robot[:, 3:6] = robot[:, 3:6] @ R.T
        scale = 2 if wanted.width * wanted.height <= _SMOOTHED else 1
        lens = camera.matrix(wanted.width / wanted.height)
        pixels = self._draw(robot, lens, scale * wanted.width, scale * wanted.height)
        return np.array(Image.fromarray(pixels).reduce(scale))

    def _draw(self, robot: Vertices, lens: Array, width: int, height: int) -> NDArray[np.uint8]:
        vertices = np.concatenate([robot, self._ground.triangles]).astype(float)
        places = vertices[:, :3]
        clip = places @ lens[(0, 1, 3), :3].T + lens[(0, 1, 3), 3]
        triangle, weights = rasterize(clip.reshape(-1, 3, 3), width, height)
        silhouette, sun = _silhouette(places[: len(robot)])
        under_sun = places @ sun[:, :3].T + sun[:, 3]
        # What is blended over a triangle, as a plane in (column, row, 1) for each:
        values = np.column_stack([_lit(vertices), places[:, :2], under_sun, np.ones(len(places))])
        planes = (weights.transpose(0, 2, 1) @ values.reshape(len(weights), 3, -1)).astype("f4")
        rows, columns = np.ogrid[:height, :width]
        blended = [
            plane[0].take(triangle) * columns.astype("f4")
            + plane[1].take(triangle) * rows.astype("f4")
            + plane[2].take(triangle)
            for plane in planes.transpose(2, 1, 0).copy()
        ]
        w = 1 / np.where(triangle < 0, np.inf, blended.pop())
        *color, x, y, across, down = (each * w for each in blended)
        squares = (np.floor(x / _SQUARE + 0.01) + np.floor(y / _SQUARE + 0.01)).astype(int) & 1
        cells = (each.clip(0, _SHADOW_PIXELS - 1).astype(int) for each in (down, across))
        light = np.where(squares, _DARKER, 1) * np.where(silhouette[*cells], _SHADE, 1)
        light[triangle < len(robot) // 3] = 1
        channels = [
            (255 * np.where(triangle < 0, sky, each * light).clip(0, 1)).astype(np.uint8)
            for each, sky in zip(color, rgba(SKY), strict=False)
        ]
        return np.stack(channels, axis=-1)


def _lit(vertices: Array) -> Array:
    """Return the vertices' colours, (n, 3), in the light that the window's shader gives them."""
    normals = unit(vertices[:, 3:6])
    sunny = np.maximum(normals @ _TOWARD_SUN, 0)
    light = 0.76 + 0.1 * normals[:, 2] + 0.16 * sunny - 0.1 * normals[:, 1]
    return vertices[:, 6:9] * np.where(normals.any(axis=1), light, 1)[:, None]


def _silhouette(points: Array) -> tuple[NDArray[np.bool_], Array]:
    """Return triangles as the sun sees them, and the map (2, 4) from the world to that picture."""
    center = points.mean(axis=0)
    radius = 1.05 * np.linalg.norm(points - center, axis=1).max()
    sun = seen_from(center, _TOWARD_SUN)[:2] / radius
    clip = np.column_stack([points @ sun[:, :3].T + sun[:, 3], np.ones(len(points))])
    triangle, _ = rasterize(clip.reshape(-1, 3, 3), _SHADOW_PIXELS, _SHADOW_PIXELS)
    return triangle >= 0, _SHADOW_PIXELS / 2 * (sun * [[1], [-1]] + [0, 0, 0, 1])
