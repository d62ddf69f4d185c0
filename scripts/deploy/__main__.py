"""scripts/send_to_mini_cheetah.sh."""

import shutil
import tempfile
from pathlib import Path

import click

from cheetah.files.errors import InputError, choose
from robot.cli.console import exit_statuses
from scripts.deploy.bundle import OLDEST_GLIBC, ROOT, Computer, build_bundle
from scripts.deploy.target import Target

_ON_ROBOT = Path(__file__).with_name("on_robot")
_ONNX_GLIBC = 27  # after "2."


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("target")
@click.argument("controller", default="mit-ctrl")
@click.option("--arch", type=click.Choice(list(OLDEST_GLIBC)), help="[default: the target's]")
@click.option("--glibc", type=click.IntRange(17, 99), metavar="N", help="The target has glibc 2.N.")
@click.option("--package", multiple=True, metavar="NAME", help="Add a package that has wheels.")
@click.option(
    "--file",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Put a file beside the controller.",
)
def main(
    target: str,
    controller: str,
    arch: str | None,
    glibc: int | None,
    package: tuple[str, ...],
    file: tuple[Path, ...],
) -> None:
    """Build a bundle, and install it at TARGET: user@host, user@host:FOLDER, or a local folder.

    CONTROLLER is what run_mc.sh starts: mit-ctrl, another of ours, or your FILE.py[:CLASS].
    """
    with exit_statuses(interrupted=1), tempfile.TemporaryDirectory() as name:
        there = Target(target)
        bundle = Path(name)
        own = _add_controller(bundle, controller, list(file))
        machine = choose("processor", arch or there.machine(), OLDEST_GLIBC)
        packages = [*package, *["onnxruntime"] * (own == "policy")]
        computer = Computer(machine, glibc or OLDEST_GLIBC[machine])
        if "onnxruntime" in packages and computer.glibc < _ONNX_GLIBC:
            raise InputError(
                f"a policy needs ONNX Runtime, which needs glibc 2.{_ONNX_GLIBC} (Ubuntu 18.04). "
                f"If `ldd --version` on the robot shows that or newer, add --glibc {_ONNX_GLIBC}"
            )
        build_bundle(bundle, computer, packages)
        shutil.copytree(_ON_ROBOT, bundle, dirs_exist_ok=True)
        shutil.copy2(ROOT / "scripts/config_network_lcm.sh", bundle)
        there.send(bundle)
        there.pair()
        print("This computer is paired with it.")


def _add_controller(bundle: Path, given: str, files: list[Path]) -> str:
    """Check the controller, copy the user's files, and return its name in the bundle."""
    from robot.core.class_files import names_a_file
    from robot.core.loading import entry_point_name, load_controller

    if names_a_file(given):
        path, suffix, kind = given.rpartition(".py")
        if not (source := Path(path + suffix)).is_file():
            load_controller(given)  # which says what is wrong
        files = [source, *files]
        name = f"controller/{source.name}{kind}"
    else:
        name = entry_point_name(given)
    (folder := bundle / "controller").mkdir()
    for file in files:
        if (folder / file.name).exists():
            raise InputError(f"two files are called {file.name}. Rename one")
        shutil.copyfile(file, folder / file.name)
    (bundle / "CONTROLLER").write_text(f"{name}\n", encoding="utf-8")
    return name


main(prog_name="send_to_mini_cheetah.sh")
