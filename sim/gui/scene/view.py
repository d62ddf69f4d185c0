"""View: the 3D picture, its mouse, and the words laid over it."""

import collections
import statistics
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import ArrayLike
from PyQt5.QtCore import QPoint, QRect, Qt
from PyQt5.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PyQt5.QtWidgets import QWidget

from robot.process.messages import Message
from sim.gui.colors import INK, MUTED, SKY
from sim.gui.connection import Connection
from sim.gui.scene import annotations as layer
from sim.gui.scene.camera import Camera
from sim.gui.scene.looks import COARSE, FINE, LIGHT, MEDIUM, Looks, load_looks
from sim.gui.scene.renderer import Renderer, Scene
from sim.gui.scene.robot_mesh import Figure
from sim.gui.scene.shapes import Shapes, lines_of, triangles_of
from sim.gui.scene.solids import NOTHING, Array, rotation_of
from sim.gui.scene.terrain_mesh import Ground

# Samples per pixel, pixels drawn per pixel shown, and detail. A slow machine steps down this list.
_QUALITIES = (
    (4, 1.0, FINE),
    (4, 1.0, MEDIUM),
    (0, 1.0, MEDIUM),
    (0, 1.0, LIGHT),
    (0, 0.75, LIGHT),
    (0, 0.5, LIGHT),
)
_SLOW = 0.022  # [s] to draw a frame
_QUICK = 0.008  # [s] to draw a frame
_HELP = "Drag to orbit · right-drag to pan · wheel to zoom"


class View(QWidget):
    """Call `advance` for each frame. A picture that has come to rest is drawn at its best."""

    def __init__(self, connection: Connection, renderer: Renderer) -> None:
        super().__init__()
        self.camera = Camera()
        self.layers = set(layer.LAYERS) - layer.OFF_AT_FIRST
        self.captions: dict[str, str] = {}  # for the legend, in place of layers' names
        self.banner = ("", INK)  # text and colour
        self.image: QImage | None = None
        self.resting = False  # nothing has changed, so nothing was drawn
        self._connection = connection
        self._renderer = renderer
        self._figure: Figure | None = None
        self._drawn: tuple[object, ...] = ()
        self._drawing = NOTHING, NOTHING
        self._fresh_drawing: Shapes | None = None
        self._loader = ThreadPoolExecutor(1)  # the window must answer while meshes are read
        self._looks: Future[Looks] | None = None
        self._shape: Message = {}
        self._best = int(renderer.in_software)  # for a picture that moves
        self._quality = self._best
        self._costs = collections.deque[float](maxlen=5)
        self._changed_at = time.perf_counter()
        self._polished = False
        self._grip = QPoint()
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.StrongFocus)
        self.setAttribute(Qt.WA_OpaquePaintEvent)
        connection.on("world", self._take_world)
        connection.on("drawing", lambda shapes: setattr(self, "_fresh_drawing", shapes))

    def advance(self, elapsed: float) -> None:
        """Draw the latest state, `elapsed` seconds after the last call."""
        state = self._connection.latest.get("state")
        camera = self.camera
        if not (state and self._figure and np.isfinite(state["position"]).all()):
            return
        if self._looks and self._looks.done():
            self._dress()
        camera.follow(state["position"], elapsed)
        eye = (*camera.focus.round(3), camera.azimuth, camera.elevation, camera.distance)
        now = time.perf_counter()
        content = (state, eye, self.size(), set(self.layers), self._ground)
        self.resting = content == self._drawn and self._fresh_drawing is None
        if not self.resting:
            self._drawn = content
            self._changed_at = now
            self._polished = self._quality <= (0 if self._figure.has_visuals else 1)
            self._draw(self._quality)
            self._adapt(time.perf_counter() - now)
        elif not self._polished and now > self._changed_at + 0.3:
            self._polished = True
            self._draw(0)

    def draw_best(self) -> None:
        """Draw the latest state now, at the best quality. This waits for the robot's meshes."""
        self._dress()
        self._draw(0)

    def _draw(self, quality: int) -> None:
        if not (self._figure and (state := self._connection.latest.get("state"))):
            return
        samples, scale, level = _QUALITIES[quality]
        size = self.size() * (scale * self.devicePixelRatioF())
        scene = self._scene(state, self._figure, level)
        self.image = self._renderer.draw(scene, self.camera, size.width(), size.height(), samples)
        self.update()

    def picture(self, width: int, height: int) -> QImage:
        """Return the latest state at the best quality, whatever the widget's size."""
        assert self._figure
        self._dress()
        scene = self._scene(self._connection.latest["state"], self._figure, FINE)
        return self._renderer.draw(scene, self.camera, width, height, _QUALITIES[0][0])

    def show_banner(self, text: str, color: str) -> None:
        """Put a line over the picture, or with no text, take it away."""
        if (text, color) != self.banner:
            self.banner = text, color
            self.update()

    def reset_camera(self) -> None:
        """Follow the robot, from the usual side."""
        self.camera.following = True
        self.camera.frame(self._figure.size if self._figure else 0.4)

    def _take_world(self, world: Message) -> None:
        robot = world["robot"]
        before = self._figure
        same_looks = all(robot.get(key) == self._shape.get(key) for key in ("visuals", "offset"))
        self._shape = robot
        self._figure = Figure(robot)
        if before and same_looks and any(robot.get("visuals", ())):
            if before.looks:  # or else they are still being made
                self._figure.dress(before.looks)
        else:
            visuals = robot.get("visuals", ())
            size = robot["leg_length"]
            self._looks = self._loader.submit(load_looks, visuals, size) if any(visuals) else None
        self._ground = Ground(world["terrain"])
        self._scale = {"size": robot["leg_length"], "weight": robot["weight"]}
        self._radius = 1.05 * (robot["leg_length"] + np.abs(robot["trunk_corners"]).max())
        if not before or before.size != self._figure.size:
            self.reset_camera()

    def _dress(self) -> None:
        if not (self._looks and self._figure):
            return
        looks = self._looks.result()
        self._looks = None
        self._figure.dress(looks)
        self._drawn = ()
        if looks.faults:
            more = f" So it is for {len(looks.faults) - 1} more." * (len(looks.faults) > 1)
            said = f"The robot is drawn without a file: {looks.faults[0]}.{more}"
            self._connection.notified.emit(said, "info")

    def _scene(self, state: Message, figure: Figure, level: int) -> Scene:
        shown = self.layers
        report = state["report"]
        position = np.array(state["position"])
        pose = figure.pose(state["q"])
        truth = _placement(position, state["quat"])
        feet = pose.feet @ truth[:3, :3].T + position
        com = truth[:3, :3] @ pose.com + position
        believed = report and np.any(report["quat"])
        drift = (
            position - report["position"] if believed and layer.ANCHORED in shown else np.zeros(3)
        )
        shapes = layer.annotate(state, feet, com, drift, self._scale, shown)
        marks = [(triangles_of(shapes), lines_of(shapes), np.eye(4))]
        if self._fresh_drawing is not None:
            self._drawing = triangles_of(self._fresh_drawing), lines_of(self._fresh_drawing)
            self._fresh_drawing = None
        if layer.DRAWINGS in shown:
            marks.append((*self._drawing, _placement(drift, (1, 0, 0, 0))))
        self._ground.look_at(self.camera.focus, layer.FLOOR in shown)
        haunted = believed and layer.GHOST in shown
        ghost = _placement(report["position"], report["quat"]) if haunted else None
        solid = truth if shown & {layer.ROBOT, layer.SHAPES} else None
        links = figure.levels[level]
        outline = figure.levels[MEDIUM if level == FINE else COARSE]
        bare = layer.SHAPES in shown
        if bare:
            links = outline = figure.collision_shapes
        glossy = figure.has_visuals or bare
        robot = links, outline, pose.frames, glossy
        radius = max(self._radius, figure.trunk_reach)
        return Scene(self._ground, *robot, position, radius, solid, ghost, marks)

    def _adapt(self, cost: float) -> None:
        self._costs.append(cost)
        if len(self._costs) == self._costs.maxlen:
            usual = statistics.median(self._costs)
            step = (usual > _SLOW) - (usual < _QUICK)
            if step and self._best <= self._quality + step < len(_QUALITIES):
                self._quality += step
                self._costs.clear()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image:
                painter.setCompositionMode(QPainter.CompositionMode_Source)
                painter.drawImage(self.rect(), self.image)
                painter.setCompositionMode(QPainter.CompositionMode_SourceOver)
            else:
                painter.fillRect(self.rect(), QColor(SKY))
            painter.setRenderHint(QPainter.Antialiasing)
            self._paint_legend(painter)
            if self.banner[0]:
                self._paint_banner(painter, *self.banner)

    def _paint_legend(self, painter: QPainter) -> None:
        x = 12
        y = self.height() - 8
        painter.fillRect(0, y - 17, self.width(), 25, QColor(255, 255, 255, 170))
        for name, color in layer.LEGEND.items():
            if name in self.layers:
                painter.setPen(Qt.NoPen)
                painter.setBrush(QColor(color))
                painter.drawEllipse(x, y - 8, 8, 8)
                painter.setPen(QColor(INK))
                painter.drawText(x + 13, y, caption := self.captions.get(name, name))
                x += 28 + painter.fontMetrics().horizontalAdvance(caption)
        painter.setPen(QColor(MUTED))
        words = _HELP if self.camera.following else "Free camera: I J K L U O to fly · C to follow"
        left = self.width() - 12 - painter.fontMetrics().horizontalAdvance(words)
        painter.drawText(left, y if left > x else y - 24, words)

    def _paint_banner(self, painter: QPainter, text: str, color: str) -> None:
        room = QRect(30, 20, self.width() - 60, 120)
        flags = Qt.AlignHCenter | Qt.TextWordWrap
        box = painter.boundingRect(room, flags, text).intersected(room)
        painter.setPen(Qt.NoPen)
        painter.setBrush(QColor(color))
        painter.drawRoundedRect(box.adjusted(-14, -8, 14, 8), 6, 6)
        painter.setPen(Qt.white)
        painter.drawText(room, flags, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.pos()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = event.pos() - self._grip
        self._grip = event.pos()
        if event.buttons() & Qt.LeftButton:
            self.camera.orbit(drag.x(), drag.y())
        else:
            self.camera.move(1.5 * drag.y() / self.height(), 0.6 * drag.x() / self.height(), 0.0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(event.angleDelta().y() / 120)


def _placement(position: ArrayLike, quat: ArrayLike) -> Array:
    transform = np.eye(4)
    transform[:3, :3] = rotation_of(quat)
    transform[:3, 3] = position
    return transform
