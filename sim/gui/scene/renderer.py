"""Renderer: draws a scene into an image, so that the rest of the window needs no OpenGL."""

import ctypes
import itertools
import re
from dataclasses import dataclass

import numpy as np
import OpenGL

OpenGL.ERROR_CHECKING = False  # read on import; each doubles every call
OpenGL.CONTEXT_CHECKING = False  # read on import; each doubles every call

from OpenGL import GL  # noqa: E402
from PyQt5 import QtGui  # noqa: E402
from PyQt5.QtCore import QPoint, QRect  # noqa: E402
from PyQt5.QtGui import QOpenGLFramebufferObject as Framebuffer  # noqa: E402

from sim.gui.colors import BLUE, SKY, rgba  # noqa: E402
from sim.gui.scene import shaders  # noqa: E402
from sim.gui.scene.camera import Camera, seen_from  # noqa: E402
from sim.gui.scene.solids import Array, Vertices, unit  # noqa: E402
from sim.gui.scene.terrain_mesh import Ground  # noqa: E402

_TOWARD_SUN = unit(np.array([0.22, 0.12, 1.0]))
_SHADOW_PIXELS = 128
_CORNERS = np.array([(*corner, 1.0) for corner in itertools.product((-1, 1), repeat=3)])


class NoOpenGLError(RuntimeError):
    """The display offers no OpenGL that will do."""


@dataclass
class Scene:
    """One frame's content. A placement is a (4, 4) transform to the world."""

    ground: Ground
    robot: list[Vertices]  # each link, in its own frame
    outline: list[Vertices]  # the same with fewer triangles, for the shadow and the ghost
    frames: Array  # (13, 4, 4) of the links, in the trunk's frame
    glossy: bool  # whether the links need a light that shows their shape
    center: Array  # [m] of a ball that holds the robot
    radius: float  # [m]
    truth: Array | None  # placement of the robot, if it is shown
    ghost: Array | None
    marks: list[tuple[Vertices, Vertices, Array]]  # triangles, lines, and their placement


class Renderer:
    """Owns an OpenGL context that belongs to no window."""

    def __init__(self) -> None:
        self._context = QtGui.QOpenGLContext()
        self._surface = QtGui.QOffscreenSurface()
        if not self._context.create():
            raise NoOpenGLError("this display offers none")
        self._surface.setFormat(self._context.format())
        self._surface.create()
        if not (self._context.makeCurrent(self._surface) and GL.glGetString(GL.GL_RENDERER)):
            raise NoOpenGLError("this display's does not start")
        self.name = GL.glGetString(GL.GL_RENDERER).decode()
        self.in_software = bool(re.search("llvmpipe|softpipe|swrast|software", self.name.lower()))
        self._eye = np.zeros(3)
        self._plain, self._shadow = self._program(shaders.PLAIN), self._program(shaders.SHADOW)
        self._buffers: dict[str, tuple[int, Vertices | None]] = {}
        self._targets: tuple[object, Framebuffer, Framebuffer] | None = None
        self._outline = Framebuffer(2 * _SHADOW_PIXELS, 2 * _SHADOW_PIXELS)
        self._silhouette = Framebuffer(_SHADOW_PIXELS, _SHADOW_PIXELS)  # halving it softens it
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._silhouette.texture())
        for which in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, which, GL.GL_LINEAR)
        for attribute in range(3):
            GL.glEnableVertexAttribArray(attribute)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glPolygonOffset(1.0, 1.0)
        GL.glFrontFace(GL.GL_CW)  # the picture is drawn upside down, as an image wants its rows

    def draw(
        self, scene: Scene, camera: Camera, width: int, height: int, samples: int
    ) -> QtGui.QImage:
        """Return the picture. `samples` per pixel smooth its edges."""
        self._context.makeCurrent(self._surface)
        target, resolved = self._framebuffers(width, height, samples)
        self._eye = camera.eye
        flip = np.diag([1.0, -1, 1, 1])
        shrink = np.diag([*[1 / scene.radius] * 2, 0.1, 1])
        self._sun = shrink @ seen_from(scene.center, _TOWARD_SUN)
        if scene.truth is not None:
            self._begin(self._outline, self._sun, (0, 0, 0, 0))
            self._use(self._plain, scene.truth, (0, 0, 0, 1))
            GL.glDisable(GL.GL_CULL_FACE)
            self._draw_links("outline", scene.outline, scene.truth @ scene.frames)
            small = self._silhouette
            large = self._outline
            areas = (QRect(QPoint(), each.size()) for each in (small, large))
            Framebuffer.blitFramebuffer(
                small, next(areas), large, next(areas), GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR
            )
        self._begin(target, flip @ camera.matrix(width / height), rgba(SKY))
        GL.glEnable(GL.GL_DEPTH_TEST)
        self._draw_ground(scene.ground, 0, scene.ground.opaque)
        GL.glLineWidth(1.0)
        self._draw("ground lines", scene.ground.lines, GL.GL_LINES)
        GL.glEnable(GL.GL_BLEND)
        GL.glDepthMask(False)
        if scene.truth is not None:
            self._draw_shadow(scene, width, height)
        if scene.ghost is not None:  # before the robot, which it must never hide
            self._use(self._plain, scene.ghost, rgba(BLUE, 0.2))
            self._draw_links("outline", scene.outline, scene.ghost @ scene.frames)
        GL.glDepthMask(True)
        if scene.truth is not None:
            self._use(self._plain, scene.truth, glossy=scene.glossy)
            if scene.glossy:  # many a mesh has faces that look inward, or no thickness
                GL.glDisable(GL.GL_CULL_FACE)
            self._draw_links("robot", scene.robot, scene.truth @ scene.frames)
            GL.glEnable(GL.GL_CULL_FACE)
        GL.glLineWidth(max(2.0, height / 350))
        for number, (triangles, lines, placement) in enumerate(scene.marks):
            self._use(self._plain, placement)
            self._draw(f"lines {number}", lines, GL.GL_LINES)
            self._draw(f"triangles {number}", triangles)
        self._draw_ground(scene.ground, scene.ground.opaque, None)
        if resolved is not target:
            Framebuffer.blitFramebuffer(resolved, target)
        resolved.bind()
        image = QtGui.QImage(width, height, QtGui.QImage.Format_RGBX8888)
        pixels = ctypes.c_void_p(int(image.bits()))
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        return image

    def _begin(self, target: Framebuffer, camera: Array, color: tuple[float, ...]) -> None:
        target.bind()
        self._camera = camera
        GL.glViewport(0, 0, target.width(), target.height())
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glClearColor(*color)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)

    def _draw_links(self, slot: str, links: list[Vertices], placements: Array) -> None:
        """The trunk is last, as it may be translucent."""
        for number in reversed(range(len(links))):
            model = QtGui.QMatrix4x4(placements[number].ravel().tolist())
            self._plain.setUniformValue("model", model)
            self._draw(f"{slot} {number}", links[number])

    def _draw_ground(self, ground: Ground, first: int, end: int | None) -> None:
        self._use(self._plain, np.eye(4))
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # keeps it behind its lines and the shadow
        self._draw("ground", ground.triangles, GL.GL_TRIANGLES, first, end)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _draw_shadow(self, scene: Scene, width: int, height: int) -> None:
        """Darken the ground under the silhouette, only in the part of the picture near it."""
        box = _CORNERS * (0.9 * scene.radius, 0.9 * scene.radius, 0.6 * scene.radius, 1)
        box[:, :3] += scene.center - 0.6 * scene.radius * _TOWARD_SUN
        clip = box @ self._camera.T
        if clip[:, 3].min() > 0:
            on_screen = (0.5 + 0.5 * clip[:, :2] / clip[:, 3:]).clip(0, 1) * (width, height)
            corner = on_screen.min(axis=0)
            size = np.ptp(on_screen, axis=0) + 1
            GL.glScissor(*map(int, corner), *map(int, size))
            GL.glEnable(GL.GL_SCISSOR_TEST)
        self._use(self._shadow, np.eye(4))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._silhouette.texture())
        self._draw("ground", scene.ground.triangles)
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def _use(
        self,
        program: QtGui.QOpenGLShaderProgram,
        model: Array,
        tint: tuple[float, ...] = (0.0,) * 4,
        glossy: bool = False,
    ) -> None:
        program.bind()
        for name, matrix in (("camera", self._camera), ("model", model), ("sun", self._sun)):
            program.setUniformValue(name, QtGui.QMatrix4x4(matrix.ravel().tolist()))
        program.setUniformValue("tint", *map(float, tint))
        program.setUniformValue("gloss", float(glossy))
        program.setUniformValue("eye", *self._eye.tolist())
        program.setUniformValue("toward_sun", *_TOWARD_SUN.tolist())

    def _draw(
        self,
        slot: str,
        vertices: Vertices,
        mode: int = GL.GL_TRIANGLES,
        first: int = 0,
        end: int | None = None,
    ) -> None:
        """Draw vertices, which are sent only if they are not those that `slot` had last."""
        if not (count := len(vertices[first:end])):
            return
        buffer, held = self._buffers.get(slot) or (GL.glGenBuffers(1), None)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
        if held is not vertices:
            GL.glBufferData(GL.GL_ARRAY_BUFFER, vertices.nbytes, vertices, GL.GL_STREAM_DRAW)
            self._buffers[slot] = buffer, vertices
        for attribute, (offset, size) in enumerate([(0, 3), (12, 3), (24, 4)]):
            self._plain.setAttributeBuffer(attribute, GL.GL_FLOAT, offset, size, 40)
        GL.glDrawArrays(mode, first, count)

    def _framebuffers(self, width: int, height: int, samples: int) -> tuple[Framebuffer, ...]:
        if not self._targets or self._targets[0] != (width, height, samples):
            layout = QtGui.QOpenGLFramebufferObjectFormat()
            layout.setAttachment(Framebuffer.Depth)
            layout.setSamples(samples)
            target = Framebuffer(width, height, layout)
            resolved = Framebuffer(width, height) if target.format().samples() else target
            self._targets = (width, height, samples), target, resolved
        return self._targets[1:]

    def _program(self, fragment: str) -> QtGui.QOpenGLShaderProgram:
        program = QtGui.QOpenGLShaderProgram()
        for attribute, name in enumerate(("position", "normal", "color")):
            program.bindAttributeLocation(name, attribute)
        if not (
            program.addShaderFromSourceCode(QtGui.QOpenGLShader.Vertex, shaders.VERTEX)
            and program.addShaderFromSourceCode(QtGui.QOpenGLShader.Fragment, fragment)
            and program.link()
        ):
            raise NoOpenGLError(f"{self.name} refuses its shaders: {program.log().strip()}")
        return program
