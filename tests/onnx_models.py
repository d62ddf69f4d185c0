"""Small ONNX files, written as protocol buffers by hand."""

import numpy as np


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(tag, value):
    if isinstance(value, int):
        return _varint(tag << 3) + _varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(tag << 3 | 2) + _varint(len(content)) + content


def _floats(name, shape):
    sizes = b"".join(_field(1, _field(1 if isinstance(n, int) else 2, n)) for n in shape)
    return _field(1, name) + _field(2, _field(1, _field(1, 1) + _field(2, sizes)))


def _node(operation, inputs, output):
    sources = b"".join(_field(1, name) for name in inputs)
    return _field(1, sources + _field(2, output) + _field(4, operation))


def _write(path, nodes, weights, inputs, outputs):
    rows, columns = weights.shape
    tensor = _field(1, rows) + _field(1, columns) + _field(2, 1) + _field(8, "W")
    tensor += _field(9, np.asarray(weights, "<f4").tobytes())
    graph = b"".join(nodes) + _field(2, "model") + _field(5, tensor)
    graph += b"".join(_field(11, _floats(*each)) for each in inputs.items())
    graph += b"".join(_field(12, _floats(*each)) for each in outputs.items())
    path.write_bytes(_field(1, 8) + _field(7, graph) + _field(8, _field(2, 13)))
    return str(path)


def linear_model(path, weights, batch=1):
    """Write the model action = obs × weights."""
    rows, columns = weights.shape
    nodes = [_node("MatMul", ["obs", "W"], "action")]
    return _write(path, nodes, weights, {"obs": (batch, rows)}, {"action": (batch, columns)})


def recurrent_model(path, weights, before, after, memory=(1, 12)):
    """Write the model action = before, and after = before + obs × weights."""
    nodes = [
        _node("MatMul", ["obs", "W"], "step"),
        _node("Add", [before, "step"], after),
        _node("Identity", [before], "action"),
    ]
    inputs = {"obs": (1, len(weights)), before: memory}
    return _write(path, nodes, weights, inputs, {"action": memory, after: (1, 12)})
