"""Fixed memory layouts that Python, kernels and shared memory all read in place."""

import ctypes
import hashlib
import inspect
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, get_args

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox
from numba.np.arrayobj import record_getattr
from numpy.typing import NDArray

from cheetah.jit.indexing import layout, make_view
from cheetah.jit.no_jit import as_field

Array: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

_SCALARS = {float: ctypes.c_double, int: ctypes.c_int64, bool: ctypes.c_bool}
_ADDRESS_AT = object.__basicsize__  # [bytes] a ctypes object begins with its memory's address
_CLASS_AT = _ADDRESS_AT - ctypes.sizeof(ctypes.py_object)  # [bytes] any object's head ends with it


def shape(*dimensions: int) -> Any:
    """Declare the shape of a record's array field."""
    return dimensions


class _RecordType(types.Record):
    """Numba's type for a Record. Its `fingerprint` stands for the class's name and fields."""

    def __init__(self, title: str, dtype: np.dtype[np.void]) -> None:
        plain = numba.from_dtype(dtype)
        fields = [(field, about._asdict()) for field, about in plain.fields.items()]
        super().__init__(fields, plain.size, plain.aligned)
        self.title = title
        self.name: str = f"{title}: {self.name}"
        self.fingerprint = int.from_bytes(hashlib.sha256(f"{title}{dtype}".encode()).digest()[:7])


register_model(_RecordType)(models.RecordModel)


@unbox(_RecordType)
def _unbox(kind: _RecordType, record: Any, unboxing: Any) -> NativeValue:
    """Hand a kernel the record's address. Numba's own way takes twenty times as long."""
    builder = unboxing.builder
    python = unboxing.pyapi
    wrong = builder.not_(_is_instance(kind, record, builder, python))
    address = cgutils.alloca_once(builder, unboxing.context.get_value_type(kind), zfill=True)
    with builder.if_else(wrong, likely=False) as (refused, accepted):
        with refused:
            message = f"expected a record of {', '.join(kind.fields)}: a {kind.title}, and not %R"
            python.err_format("PyExc_TypeError", message, python.get_type(record))
        with accepted:
            field = cgutils.pointer_add(builder, record, _ADDRESS_AT, address.type)
            builder.store(builder.load(field), address)
    return NativeValue(builder.load(address), is_error=wrong)


def _is_instance(kind: _RecordType, record: Any, builder: Any, python: Any) -> Any:
    """Return whether the object's class has the fingerprint of `kind`.

    Cached code cannot hold a class's address. So it keeps the last class that it accepted, and
    every later call only compares two pointers.
    """
    accepted = cgutils.add_global_variable(builder.module, python.pyobj, "accepted_class")
    accepted.linkage = "internal"
    accepted.initializer = python.pyobj(None)
    given = builder.load(cgutils.pointer_add(builder, record, _CLASS_AT, python.pyobjptr))
    with builder.if_then(builder.icmp_unsigned("!=", given, builder.load(accepted)), likely=False):
        attribute = python.object_getattr_string(given, "_fingerprint")
        with builder.if_then(cgutils.is_not_null(builder, attribute)):
            number = python.long_as_longlong(attribute)
            python.decref(attribute)
            with builder.if_then(builder.icmp_signed("==", number, number.type(kind.fingerprint))):
                python.incref(given)
                python.decref(builder.load(accepted))
                builder.store(given, accepted)
        python.err_clear()
    return builder.icmp_unsigned("==", given, builder.load(accepted))


@lower_getattr_generic(_RecordType)
def _get_field(context: Any, builder: Any, kind: _RecordType, record: Any, name: str) -> Any:
    field = kind.typeof(name)
    if not isinstance(field, types.NestedArray):
        return record_getattr(context, builder, kind, record, name)
    element = context.get_data_type(field.dtype)
    data = cgutils.get_record_member(builder, record, kind.offset(name), element)
    axes = zip(*layout(context, builder, field, None), strict=True)
    return make_view(context, builder, field, data, list(axes))


if TYPE_CHECKING:  # which cannot follow ctypes' metaclass
    from builtins import object as _Structure  # noqa: N812
    from builtins import type as _StructureType  # noqa: N812
else:
    _Structure = ctypes.Structure
    _StructureType = type(ctypes.Structure)


class _Layout(_StructureType):
    """Turns a class's annotations into a NumPy dtype, and its scalars into C fields."""

    def __init__(cls, name: str, bases: Any, namespace: dict[str, Any]) -> None:  # noqa: N805
        super().__init__(name, bases, namespace)
        if bases == (_Structure,):
            return
        numpy_fields: list[Any] = []
        c_fields: list[Any] = []
        for field, kind in inspect.get_annotations(cls).items():
            if kind in _SCALARS:
                numpy_fields.append((field, kind))
                c_fields.append((field, _SCALARS[kind]))
            else:
                (element,) = get_args(get_args(kind)[1])
                numpy_fields.append((field, element, namespace[field]))
                c_element = np.ctypeslib.as_ctypes_type(element)
                c_fields.append((f"_{field}", c_element * int(np.prod(namespace[field]))))
        cls._fields_ = c_fields
        cls.dtype = np.dtype(numpy_fields, align=True)
        cls._numba_type_ = _RecordType(name, cls.dtype)
        cls._fingerprint = cls._numba_type_.fingerprint


class Record(_Structure, metaclass=_Layout):
    """A zeroed block of memory with named fields, declared by annotations.

    >>> class Foot(Record):
    ...     touching: bool
    ...     position: Array = shape(3)

    A kernel takes the record itself as one argument. Array fields are NumPy views, made once.
    Assigning to a field writes into it, and an unknown name raises.
    """

    dtype: ClassVar[np.dtype[np.void]]
    array: NDArray[np.void]  # the whole record, as a NumPy array of one element
    raw: memoryview  # and as bytes

    def __new__(cls, memory: Any = None, offset: int = 0) -> Self:
        memory = bytearray(cls.dtype.itemsize) if memory is None else memory
        return cls.from_buffer(memory, offset)  # type: ignore[attr-defined]

    def __init__(self, memory: Any = None, offset: int = 0) -> None:
        """Make a record in memory of its own, or in `memory`, such as a shared segment."""
        (owner,) = self._objects.values()  # type: ignore[attr-defined]
        array = self.__dict__["array"] = np.frombuffer(owner, self.dtype, 1, offset)
        self.__dict__["raw"] = array.view(np.uint8).data
        for name in self.dtype.names or ():
            if self.dtype[name].shape:
                self.__dict__[name] = as_field(array[name][0])

    def __setattr__(self, name: str, value: Any) -> None:
        view = self.__dict__.get(name)
        if view is not None:
            view[...] = value
        elif hasattr(type(self), name):
            super().__setattr__(name, value)
        else:
            fields = ", ".join(self.dtype.names or ())
            raise AttributeError(f"{type(self).__name__} has no field {name!r}; it has {fields}")

    def clear(self) -> None:
        """Zero every field."""
        self.raw[:] = bytes(len(self.raw))

    def assign(self, other: Self) -> None:
        """Copy every field from `other`, a record of the same class."""
        if type(other) is not type(self):
            raise TypeError(f"expected a {type(self).__name__}, and not {type(other)}")
        self.raw[:] = other.raw

    def take(self, source: Any) -> None:
        """Set every field from the attribute of the same name, such as a parameter."""
        for name in self.dtype.names or ():
            setattr(self, name, getattr(source, name))
