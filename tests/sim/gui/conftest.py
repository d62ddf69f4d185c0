import shutil
import subprocess

import pytest


@pytest.fixture
def screen(monkeypatch):
    """Start a virtual screen for the programs to come."""
    pytest.importorskip("PyQt5.QtWidgets", reason="the window needs PyQt5", exc_type=ImportError)
    if not shutil.which("Xvfb"):
        pytest.skip("needs a virtual screen: apt install xvfb")
    servers = []

    def screen():
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
        server = subprocess.Popen(
            [*command, "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        servers.append(server)
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)

    yield screen
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture(scope="session")
def application():
    """Qt in this process, with no screen, for the panels."""
    widgets = pytest.importorskip("PyQt5.QtWidgets", reason="needs PyQt5", exc_type=ImportError)
    return widgets.QApplication(["tests", "-platform", "offscreen"])
