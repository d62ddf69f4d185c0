"""The manual's commands, links and generated pages. test_docs.py runs its controllers."""

import ast
import functools
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

import robot
from robot.cli.main import main as cheetah_robot
from robot.core.drawing import Drawing
from scripts.reference import PAGES, public_names
from sim.cli.main import main as cheetah_sim
from tests.cheetah.model.test_urdf import urdf_of
from tests.marks import heavy
from tests.test_docs import ROOT, block

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROGRAMS = {"cheetah-sim": cheetah_sim, "cheetah-robot": cheetah_robot}
each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))


def commands(page):
    """Yield the words of each of our commands in a page's shell blocks."""
    blocks = re.findall(r"```(?:sh|bash)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        words = [word.rpartition("/bin/")[2] for word in shlex.split(line, comments=True)]
        for i, word in enumerate(words):
            if (name := word.removeprefix("./")) in PROGRAMS or name.endswith("-ctrl"):
                yield [name, *words[i + 1 :]]


@functools.cache
def anchors(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@pytest.mark.parametrize(
    "index", sorted(ROOT.glob("docs/*/README.md")), ids=lambda p: p.parent.name
)
def test_the_readme_leads_to_every_page(index):
    assert f"({index.relative_to(ROOT)})" in MANUAL[0].read_text("utf-8")
    pages = {page.name for page in index.parent.glob("*.md")} - {index.name}
    assert pages == set(re.findall(r"\| \[.*?\]\((.*?)\)", index.read_text("utf-8")))


def test_the_home_page_has_the_readmes_controller():
    assert block("docs/README.md", "python", "Squat") == block("README.md", "python", "Squat")


def test_the_api_pages_have_signatures_and_units():
    assert "simulate(" in (page := PAGES["api/sim.md"]()) and "Client.drive(" in page
    assert re.search(r"q_des: Array = shape\(4, 3\) +# \[rad\]", PAGES["api/cheetah.md"]())


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    written = (ROOT / "docs/reference" / name).read_text("utf-8")
    assert written == PAGES[name](), "run python -m scripts.reference"


@each_page
def test_examples_import_only_public_names(page):
    public = public_names()
    pattern = r"^from ((?:cheetah|robot|sim|user)\b\S*) import (.*)"
    for module, names in re.findall(pattern, page.read_text("utf-8"), re.MULTILINE):
        assert set(names.split(", ")) <= set(public.get(module, ())), module


def parse(command, words):
    """Check a command's words, and run nothing."""
    while isinstance(command, click.Group) and words and words[0] in command.commands:
        command, words = command.commands[words[0]], words[1:]
    assert not isinstance(command, click.Group) or not words or words[0].startswith("-"), words
    command.make_context("", words)


@each_page
def test_commands_take_their_arguments(page):
    for name, *arguments in commands(page):
        if name in PROGRAMS:
            parse(PROGRAMS[name], arguments)
        else:
            assert (Path(sys.executable).parent / name).exists()
            with pytest.raises(SystemExit, match="0"):  # an unknown option is found before --help
                robot.main("mit", [*arguments, "--help"])


@pytest.mark.parametrize(
    "name", ["logs", heavy("experiments"), heavy("plans"), "trajectories", "vision", "importing"]
)
def test_commands_that_need_no_window_or_device_run(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    shutil.copy(ROOT / "config/robots/mini-cheetah.yaml", "my-robot.yaml")
    urdf_of("2.5 kg", tmp_path).rename("my.urdf")
    (page,) = ROOT.glob(f"docs/*/{name}.md")
    alone = {"run", "log", "sweep", "tune", "plan", "import", "export", "--rerun"}
    not_here = {"dog.xacro", "--meshes"}
    chosen = [w for w in commands(page) if alone & set(w) and not not_here & set(w)]
    assert chosen
    for program, *arguments in chosen:
        shorter = ["--generations", "1", "--check-seeds", "1"] * ("tune" in arguments)
        result = CliRunner().invoke(PROGRAMS[program], [*arguments, *shorter])
        assert result.exit_code == 0, result.output


@pytest.mark.heavy
def test_the_simulators_client(start):
    start("cheetah-sim", "--headless").expect("Waiting")
    script = start("python", "-c", block("docs/simulate/simulator.md", "python", "Client()"))
    assert script.status() == 0, script.output
    x, _, z = map(float, re.findall(r"-?\d+\.\d*(?:e-?\d+)?", script.output)[:3])
    assert x > 0.2 and z == pytest.approx(0.25, abs=0.02)


def test_the_terrain():
    exec(block("docs/simulate/terrain.md", "python", "load_terrain"), names := {})
    assert names["terrain"].height_at([0.5, 1.1], 0.0) == pytest.approx([0, 0.08])


def test_the_drawing():
    exec(block("docs/simulate/simulator.md", "python", "self.draw"), names := {})
    draw, estimate = Drawing(pytest.fail), SimpleNamespace(position=(0, 0, 1), v_world=(1, 0, 0))
    draw.watched = True
    names["run"](SimpleNamespace(draw=draw, estimate=estimate))
    assert len(draw.take()["arrow"]) == 1


def test_the_lcm_listener(start, cable):
    cable.route_multicast()
    code = block("docs/reference/lcm.md", "python", "subscribe")
    listener = start("python", "-uc", code, prefix=cable.laptop)
    start("cheetah-sim", "--headless", "--demo", "--lcm", prefix=cable.laptop)
    assert len(ast.literal_eval(listener.expect(")\n").output.splitlines()[0])) == 3


def test_the_shipped_controllers_import_only_public_names():
    public, private = public_names(), []
    for file in (ROOT / "user").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                private += [a.name for a in node.names if a.name.startswith(("cheetah", "robot"))]
            elif isinstance(node, ast.ImportFrom) and node.module.startswith(("cheetah", "robot")):
                names = {each.name for each in node.names} - set(public.get(node.module, ()))
                private += [f"{node.module}.{name}" for name in names]
    assert private == []
