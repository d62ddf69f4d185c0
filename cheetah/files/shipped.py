"""Finding the files that ship in config/."""

from pathlib import Path

from cheetah.files.errors import InputError, match_name, unknown_name


def config_folder() -> Path:
    """Return config/, which is inside the package in an install and beside it in a clone."""
    package = Path(__file__).resolve().parent.parent
    return package / "config" if (package / "config").is_dir() else package.parent / "config"


def shipped_names(kind: str) -> list[str]:
    """Return the bare names of the shipped files of a kind, such as "robot" or "scenario"."""
    return sorted(path.stem for path in (config_folder() / f"{kind}s").glob("*.yaml"))


def find_file(kind: str, name: str | Path, folder: Path = Path()) -> Path:
    """Return the file at `name`, relative to `folder`, or else the shipped one of that name."""
    path = folder / Path(name).expanduser()
    try:
        if path.is_file():
            return path
    except (OSError, ValueError) as error:
        raise InputError(f"cannot look for the {kind} file: {error}") from None
    names = shipped_names(kind)
    if shipped := match_name(name, names):
        return config_folder() / f"{kind}s" / f"{shipped}.yaml"
    if Path(name).suffix or len(Path(name).parts) != 1 or not names:
        accepted = f" Give a file, or one of: {', '.join(names)}" if names else ""
        raise InputError(f"{path}: no such {kind} file.{accepted}")
    raise InputError(f"{unknown_name(kind, str(name), names)}, or the path of a file")
