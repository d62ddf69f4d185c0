"""A network in an ONNX file, run by ONNX Runtime on the caller's thread."""

import os
import re
import shlex
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, located
from cheetah.jit import Array

MAX_BYTES = 256 * 2**20
_MAX_MEMORY = 2**20  # numbers in an input that is fed back
_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}


class Network:
    """A neural network from an observation, its first input, to an action.

    Any further input is the memory of a recurrent network. It starts at zero, and is then fed from
    the output of its name with `out` for `in`, or else from the further outputs in their order.

    Args:
        path: An ONNX file.
        observations: The size of its input, if that is known, for the advice in an error.

    Raises:
        InputError: The file is too large, cannot be run, or has an input that cannot be fed.
    """

    def __init__(self, path: Path, observations: int | None = None) -> None:
        self.path = path
        with located(path):
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"is larger than the limit of {MAX_BYTES // 2**20} MB")
            _refuse_pytorch(path, observations)
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised as well
        with located(path):
            try:
                self._session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
            except Exception as error:  # ONNX Runtime's errors have no base class of their own
                raise InputError(f"is no ONNX model that can be run: {_reason(error)}") from None
            inputs = self._session.get_inputs()
            outputs = [each.name for each in self._session.get_outputs()]
            floats = all(each.type in _TYPES for each in inputs)
            fed = all(np.prod(_shape(each), dtype=float) <= _MAX_MEMORY for each in inputs[1:])
            if not (floats and fed and 0 < len(inputs) <= len(outputs)):
                listed = ", ".join(f"{each.name} {each.type} {each.shape}" for each in inputs)
                raise InputError(
                    f"takes {listed or 'nothing'}; expected one input of floats, and an output "
                    "to feed each further one"
                )
        self._input, *memories = inputs
        self._type = _TYPES[self._input.type]
        self._blank = {m.name: np.zeros(_shape(m), _TYPES[m.type]) for m in memories}
        self._names = _in_order(outputs, list(self._blank))
        self.reset()

    def reset(self) -> None:
        """Zero the memory."""
        self._memory = self._blank

    def check(self, observations: int, actions: int | None = None) -> int:
        """Check the network's sizes, by running it once, and return the size of its output.

        Args:
            observations: The number of inputs that it must take.
            actions: The number of outputs that it must give, or None for any.

        Raises:
            InputError: A size differs, or the network fails.
        """
        declared = self._input.shape
        shape = _shape(self._input)
        if declared and not isinstance(declared[-1], int):
            shape[-1] = observations // max(int(np.prod(shape)), 1)
        with located(self.path):
            if np.prod(shape) != observations:
                raise InputError(
                    f"the model's input {self._input.name!r} has the shape {declared}, but the "
                    f"policy file's observation has the shape {[1, observations]}"
                )
            self._shape = shape
            self.reset()
            try:
                output = np.asarray(self._run(np.zeros(observations)), float)
            except Exception as error:
                raise InputError(f"fails on the shape {shape}: {_reason(error)}") from None
            if actions is not None and output.size != actions:
                raise InputError(
                    f"the model's output {self._names[0]!r} has the shape {list(output.shape)}, "
                    f"but the policy file's joints need the shape {[1, actions]}"
                )
            for (name, blank), source in zip(self._blank.items(), self._names[1:], strict=True):
                given = np.asarray(self._memory[name])
                if (given.shape, given.dtype) != (blank.shape, blank.dtype):
                    raise InputError(
                        f"the model's input {name!r} of shape {list(blank.shape)} is no memory: "
                        f"the output {source!r} that would feed it has {list(given.shape)}"
                    )
        self.reset()
        return output.size

    def try_out(self) -> None:
        """Run the network once, if it declares the size of its input.

        Raises:
            InputError: The network fails.
        """
        if self._input.shape and isinstance(self._input.shape[-1], int):
            self.check(int(np.prod(_shape(self._input))))

    def __call__(self, observation: Array) -> Array:
        """Return the action. `check` must have passed."""
        return self._run(observation).astype(float).ravel()

    def _run(self, observation: Array) -> Any:
        feed = {self._input.name: observation.astype(self._type).reshape(self._shape)}
        action, *memory = self._session.run(self._names, feed | self._memory)
        self._memory = dict(zip(self._blank, memory, strict=True))
        return action


def _shape(argument: Any) -> list[int]:
    """Return an input's shape, with 1 for each size that the model leaves open."""
    return [size if isinstance(size, int) else 1 for size in argument.shape]


def _in_order(outputs: list[str], memories: list[str]) -> list[str]:
    """Return the output of the action, and then the one that feeds each memory."""
    named = [re.sub(r"(?<![a-z])in(?=put|[^a-z]|$)", "out", name) for name in memories]
    if set(named) < set(outputs):
        return [next(name for name in outputs if name not in named), *named]
    return outputs[: 1 + len(memories)]


def _refuse_pytorch(path: Path, observations: int | None) -> None:
    """PyTorch's files are archives of pickles, so only the names in one are looked at."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = {name.rpartition("/")[2] for name in archive.namelist()}
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return
    if "constants.pkl" in names:
        model = f"torch.jit.load({str(path)!r}, 'cpu')"
        example = f"torch.zeros(1, {observations or 'OBSERVATIONS'})"
        out = str(path.with_suffix(".onnx" if path.suffix != ".onnx" else ".exported.onnx"))
        code = f"import torch; torch.onnx.export({model}, {example}, {out!r}, dynamo=False)"
        word = shlex.quote(code) if re.search(r'["$`\\!]', code) else f'"{code}"'
        raise InputError(f"is TorchScript; expected ONNX. Export it with: python -c {word}")
    if "data.pkl" in names:
        raise InputError(
            "is a PyTorch checkpoint, which has weights but no network; expected ONNX. "
            "Export the actor with torch.onnx.export, in the code that trained it"
        )


def _runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it would report its use to its maker
    return import_extra("onnxruntime", "policy")


def _reason(error: Exception) -> str:
    return " ".join(str(error).split())[-200:].rpartition("failed:")[2].strip()
