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


def linear_model(path, weights, batch=1):
    """Write the model action = obs × weights."""
    rows, columns = weights.shape
    node = _field(1, "obs") + _field(1, "W") + _field(2, "action") + _field(4, "MatMul")
    tensor = _field(1, rows) + _field(1, columns) + _field(2, 1) + _field(8, "W")
    tensor += _field(9, np.asarray(weights, "<f4").tobytes())
    graph = _field(1, node) + _field(2, "linear") + _field(5, tensor)
    graph += _field(11, _floats("obs", (batch, rows)))
    graph += _field(12, _floats("action", (batch, columns)))
    path.write_bytes(_field(1, 8) + _field(7, graph) + _field(8, _field(2, 13)))
    return str(path)
