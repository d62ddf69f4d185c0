"""A ring of bytes in shared memory. What its writer has put there outlives the writer."""

import contextlib
import mmap
from collections.abc import Iterator

import posix_ipc

CAPACITY = 2**23  # [bytes] 7 s of ticks at 500 Hz
_COUNTS = 16  # [bytes] for the counts of bytes written, and of bytes read


@contextlib.contextmanager
def new_segment() -> Iterator[posix_ipc.SharedMemory]:
    """Make a ring's memory. It has a name only within the block, so a crash leaves nothing."""
    segment = posix_ipc.SharedMemory(None, posix_ipc.O_CREX, size=_COUNTS + CAPACITY)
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
        memory = mmap.mmap(descriptor, _COUNTS + CAPACITY)
        _ = memory[:: mmap.PAGESIZE]  # so that no tick meets a page fault
        self._counts = memoryview(memory)[:_COUNTS].cast("q")
        self._bytes = memoryview(memory)[_COUNTS:]

    @classmethod
    def named(cls, name: str) -> "ByteRing":
        """Open the ring in another's segment."""
        segment = posix_ipc.SharedMemory(name)
        with contextlib.ExitStack() as stack:
            stack.callback(segment.close_fd)
            return cls(segment.fd)

    def put(self, data: bytes) -> bool:
        """Add all of `data`, or nothing if there is no room. Return whether there was."""
        counts, size = self._counts, len(data)
        written = counts[0]
        if written + size - counts[1] > CAPACITY:
            return False
        at = written % CAPACITY
        if (beyond := at + size - CAPACITY) <= 0:
            self._bytes[at : at + size] = data
        else:
            self._bytes[at:], self._bytes[:beyond] = data[:-beyond], data[-beyond:]
        counts[0] = written + size
        return True

    def take(self) -> bytearray:
        """Remove and return all that it holds."""
        written, read = self._counts
        at, size = read % CAPACITY, written - read
        data = bytearray(self._bytes[at : at + size])
        data += self._bytes[: size - len(data)]
        self._counts[1] = written
        return data
