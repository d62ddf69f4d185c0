"""A ring of bytes in shared memory. What its writer has put there outlives the writer."""

import contextlib
import mmap
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import posix_ipc
from numpy.typing import NDArray

from cheetah.jit import Record, kernel, shape

Bytes: TypeAlias = NDArray[np.uint8]

CAPACITY = 2**23  # [bytes] 7 s of ticks at 500 Hz


class RingMemory(Record):
    """What a ring's segment holds."""

    written: int  # [bytes] since it was made
    read: int
    data: Bytes = shape(CAPACITY)


@kernel
def append_unbroken(ring: RingMemory, data: Bytes) -> bool:
    """Do as `ByteRing.put`, but refuse also what would wrap around."""
    at, size = ring.written % CAPACITY, len(data)
    if max(at, ring.written - ring.read) + size > CAPACITY:
        return False
    place = ring.data[at:]
    for i in range(size):
        place[i] = data[i]
    ring.written += size
    return True


@contextlib.contextmanager
def new_segment() -> Iterator[posix_ipc.SharedMemory]:
    """Make a ring's memory. It has a name only within the block, so a crash leaves nothing."""
    segment = posix_ipc.SharedMemory(None, posix_ipc.O_CREX, size=RingMemory.dtype.itemsize)
    try:
        with mmap.mmap(segment.fd, segment.size) as memory:
            memory.write(bytes(segment.size))
        yield segment
    finally:
        segment.unlink()
        segment.close_fd()


class ByteRing:
    """One writer, which never waits, and one reader. Each moves its own count, after its copy."""

    def __init__(self, descriptor: int) -> None:
        memory = mmap.mmap(descriptor, RingMemory.dtype.itemsize)
        _ = memory[:: mmap.PAGESIZE]  # so that no tick meets a page fault
        self.memory = RingMemory(memory)
        self._bytes = self.memory.data.data

    @classmethod
    def named(cls, name: str) -> "ByteRing":
        """Open the ring in another's segment."""
        segment = posix_ipc.SharedMemory(name)
        with contextlib.ExitStack() as stack:
            stack.callback(segment.close_fd)
            return cls(segment.fd)

    def put(self, data: bytes) -> bool:
        """Add all of `data`, or nothing if there is no room. Return whether there was."""
        written, size = self.memory.written, len(data)
        if written + size - self.memory.read > CAPACITY:
            return False
        at = written % CAPACITY
        if (beyond := at + size - CAPACITY) <= 0:
            self._bytes[at : at + size] = data
        else:
            self._bytes[at:], self._bytes[:beyond] = data[:-beyond], data[-beyond:]
        self.memory.written = written + size
        return True

    def take(self) -> bytearray:
        """Remove and return all that it holds."""
        written, read = self.memory.written, self.memory.read
        at, size = read % CAPACITY, written - read
        data = bytearray(self._bytes[at : at + size])
        data += self._bytes[: size - len(data)]
        self.memory.read = written
        return data
