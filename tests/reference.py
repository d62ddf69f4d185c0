"""Numbers computed by Cheetah-Software, which are kept outside the repository."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"needs the reference data {name}")
    return path


def vectors(name):
    return json.loads(shared_file(f"vectors/{name}.json").read_text())


def reference(name):
    return json.loads(shared_file(f"reference/{name}.json").read_text())
