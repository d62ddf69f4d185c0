"""Other people's data: the numbers in tests/data, and files that may not be committed."""

import gzip
import json
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
SHARED = Path(__file__).resolve().parents[2] / "shared"
LACKS_OUTSIDE_FILE = "needs a file that may not be committed"


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"{LACKS_OUTSIDE_FILE}: {path}")
    return path


def vectors(name):
    return _read(f"vectors/{name}")


def reference(name):
    return _read(f"reference/{name}")


def _read(name):
    return json.loads(gzip.decompress((DATA / f"{name}.json.gz").read_bytes()))
