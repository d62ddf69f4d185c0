"""Rendering a log, frame by frame, to ffmpeg or to a GIF; or one frame of it."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from PyQt5.QtGui import QColor, QFont, QPainter

from cheetah.files.errors import InputError
from cheetah.files.kinds import SCREENSHOT, VIDEO
from cheetah.files.outputs import replacing
from robot.log.read.reader import progress
from sim.gui.colors import MUTED, RED
from sim.gui.replay.framing import CLOCK
from sim.gui.replay.playback import Playback
from sim.gui.scene.view import View

_VIDEO = ((1280, 720), 30)  # the usual size [px], and frames a second
_GIF = ((640, 360), 25)  # the usual size [px], and frames a second
MAX_GIF_PIXELS = 4 * 10**8  # in all frames, which Pillow holds: 69 s at the usual size


def render(
    playback: Playback, view: View, path: Path, size: tuple[int, int] | None, speed: float
) -> None:
    """Write the video. A failure leaves an older file as it was."""
    is_gif = path.suffix.lower() == ".gif"
    usual, rate = _GIF if is_gif else _VIDEO
    width, height = (side - side % 2 for side in size or usual)  # as the codecs need
    if path.suffix.lower() == ".png":
        (frame,) = _frames(playback, view, size or usual, 1, 0.0, 1.0)
        with replacing(path, SCREENSHOT) as draft:
            frame.save(draft)
        print(f"Wrote {path}.")
        return
    duration = (playback.recording.times[playback.rows[-1]] - playback.clock) / speed
    count = int(duration * rate + 1e-6) + 1
    if is_gif and count * width * height > MAX_GIF_PIXELS:
        longest = MAX_GIF_PIXELS / (width * height * rate)
        raise InputError(
            f"{path}: a GIF of {width}x{height} may last {longest:.0f} s, not {duration:.0f}. "
            "Use --from and --to, --speed, --size, or .mp4"
        )
    frames = _frames(playback, view, (width, height), count, 1 / rate, speed)
    with replacing(path, VIDEO) as draft:
        if is_gif:
            _write_gif(frames, draft, rate)
        else:
            _write_with_ffmpeg(frames, draft, (width, height), rate)
    print(f"Wrote {path}: {count / rate:.1f} s at {width} × {height}.")


def _frames(
    playback: Playback,
    view: View,
    size: tuple[int, int],
    count: int,
    period: float,
    speed: float,
) -> Iterator[Image.Image]:
    font = QFont()
    font.setPixelSize(max(size[1] // 32, 11))
    with progress("Rendering", count, " frames") as bar:
        for _ in range(count):
            state = playback.latest["state"]
            view.camera.follow(state["position"], period * speed)
            image = view.picture(*size)
            caption = f"{state['time']:.2f} s" + f"   {speed:g}×" * (speed != 1)
            caption += f"   E-stop: {state['estop']}" if state["estop"] else ""
            with QPainter(image) as painter:
                painter.setFont(font)
                painter.setPen(QColor(RED if state["estop"] else MUTED))
                shown = caption if CLOCK in view.layers else ""
                painter.drawText(font.pixelSize(), 2 * font.pixelSize(), shown)
            yield Image.frombytes(
                "RGB", size, image.bits().asstring(image.byteCount()), "raw", "RGBX"
            )
            playback.advance(period * speed)
            bar.update()


def _write_gif(frames: Iterator[Image.Image], path: Path, rate: int) -> None:
    reduced = (frame.quantize(128, Image.Quantize.MAXCOVERAGE) for frame in frames)
    next(reduced).save(path, save_all=True, append_images=reduced, duration=1000 // rate, loop=0)


def _write_with_ffmpeg(
    frames: Iterator[Image.Image], path: Path, size: tuple[int, int], rate: int
) -> None:
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {rate} -i -"
    command = f"ffmpeg -y -loglevel error {source} -pix_fmt yuv420p".split()
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen([*command, f"file:{path}"], stdin=subprocess.PIPE, stderr=said)
        with contextlib.suppress(BrokenPipeError), process:  # its status tells of that
            for frame in frames:
                process.stdin.write(frame.tobytes())  # type: ignore[union-attr]
        if process.wait():
            said.seek(0)
            raise OSError(f"ffmpeg failed: {said.read().decode(errors='replace').strip()}")
