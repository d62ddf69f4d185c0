"""A network in an ONNX file, run by ONNX Runtime on the caller's thread."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, located
from cheetah.jit import Array

MAX_BYTES = 256 * 2**20
_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}


class Network:
    """A neural network with one input. It gives its first output.

    Args:
        path: An ONNX file.

    Raises:
        InputError: The file is too large, cannot be run, or has other than one input of floats.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised as well
        with located(path):
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"is larger than the limit of {MAX_BYTES // 2**20} MB")
            try:
                self._session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
            except Exception as error:  # ONNX Runtime's errors have no base class of their own
                raise InputError(f"is no ONNX model that can be run: {_reason(error)}") from None
            inputs = self._session.get_inputs()
            self._output = self._session.get_outputs()[0]
            if len(inputs) != 1 or inputs[0].type not in _TYPES:
                listed = ", ".join(f"{each.name} {each.type} {each.shape}" for each in inputs)
                raise InputError(f"takes {listed or 'nothing'}; expected one input, of floats")
        self._input = inputs[0]
        self._type = _TYPES[inputs[0].type]
        self._names = [self._output.name]

    def check(self, observations: int, actions: int) -> None:
        """Check the network's sizes, by running it once.

        Args:
            observations: The number of inputs that it must take.
            actions: The number of outputs that it must give.

        Raises:
            InputError: A size differs, or the network fails.
        """
        declared = self._input.shape
        shape = [size if isinstance(size, int) else 1 for size in declared]
        if declared and not isinstance(declared[-1], int):
            shape[-1] = observations // max(int(np.prod(shape)), 1)
        with located(self.path):
            if np.prod(shape) != observations:
                raise InputError(
                    f"the model's input {self._input.name!r} has the shape {declared}, but the "
                    f"policy file's observation has the shape {[1, observations]}"
                )
            self._shape = shape
            try:
                output = np.asarray(self._run(np.zeros(observations)), float)
            except Exception as error:
                raise InputError(f"fails on the shape {shape}: {_reason(error)}") from None
            if output.size != actions:
                raise InputError(
                    f"the model's output {self._output.name!r} has the shape {list(output.shape)}, "
                    f"but the policy file's joints need the shape {[1, actions]}"
                )

    def try_out(self) -> None:
        """Run the network once, if it declares the size of its input.

        Raises:
            InputError: The network fails.
        """
        if self._input.shape and isinstance(self._input.shape[-1], int):
            self._shape = [size if isinstance(size, int) else 1 for size in self._input.shape]
            try:
                self._run(np.zeros(self._shape))
            except Exception as error:
                raise InputError(f"{self.path}: fails: {_reason(error)}") from None

    def __call__(self, observation: Array) -> Array:
        """Return the action. `check` must have passed."""
        return self._run(observation).astype(float).ravel()

    def _run(self, observation: Array) -> Any:
        feed = {self._input.name: observation.astype(self._type).reshape(self._shape)}
        return self._session.run(self._names, feed)[0]


def _runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it would report its use to its maker
    return import_extra("onnxruntime", "policy")


def _reason(error: Exception) -> str:
    return " ".join(str(error).split())[-200:].rpartition("failed:")[2].strip()
