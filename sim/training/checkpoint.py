"""What a training needs to go on, as NumPy arrays. The library's own files are pickles."""

import json
import zipfile
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import marked
from cheetah.files.outputs import Kind, replacing
from cheetah.files.schema import FileModel, validate
from sim.training.networks import Networks

CHECKPOINT = Kind("a checkpoint of `train`", marked(rb"PK", b"progress.npy"))
_MAX_BYTES = 2**30  # unpacked
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # Adam's state for each parameter


class Progress(FileModel):
    """How far a training is."""

    format: Literal[1] = 1
    task: dict[str, str]  # a hash of each thing that may not change on the way
    goal: int  # steps
    curve: list[dict[str, float]] = []  # noqa: RUF012, as pydantic copies it

    @property
    def steps(self) -> int:
        """Those made so far."""
        return int(self.curve[-1]["steps"]) if self.curve else 0


def save_checkpoint(path: Path, progress: Progress, networks: Networks) -> None:
    """Write the weights, the optimiser's state and the progress, in one step."""
    arrays = {"progress": np.frombuffer(progress.model_dump_json().encode(), np.uint8)}
    for name, weights in networks.named_parameters():
        arrays[name] = weights.detach().numpy()
        arrays |= {f"{name}.{m}": networks.optimizer.state[weights][m].numpy() for m in _MOMENTS}
    with replacing(path, CHECKPOINT) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def load_checkpoint(path: Path, task: dict[str, str], networks: Networks) -> Progress:
    """Give `networks` their saved state, if that was trained for the same `task`."""
    with located(path):
        try:
            with np.load(path, allow_pickle=False) as arrays:
                if sum(each.file_size for each in arrays.zip.infolist()) > _MAX_BYTES:
                    raise InputError(f"is larger than the limit of {_MAX_BYTES // 2**20} MB")
                progress = validate(Progress, json.loads(arrays["progress"].tobytes()))
                for key in (key for key in task if progress.task.get(key) != task[key]):
                    raise InputError(
                        f"was trained with another {key}. Give the same, or another --out"
                    )
                networks.load_state_dict(
                    {name: torch.tensor(arrays[name]) for name in networks.state_dict()}
                )
                for name, weights in networks.named_parameters():
                    moments = {m: torch.tensor(arrays[f"{name}.{m}"]) for m in _MOMENTS}
                    networks.optimizer.state[weights] = moments
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile):
            raise InputError(f"is damaged, or is not {CHECKPOINT.name}") from None
    return progress
