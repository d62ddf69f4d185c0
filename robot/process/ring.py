"""A ring buffer in shared memory. What its writer has put there outlives the writer."""

import contextlib
import mmap
from collections.abc import Iterator

import posix_ipc

CAPACITY = 2**23  # [bytes] of a log's ring: 7 s of ticks at 500 Hz
HEADER_SIZE = 16  # [bytes] the counts of bytes written and of bytes read, since it was made


@contextlib.contextmanager
def new_segment(capacity: int = CAPACITY) -> Iterator[posix_ipc.SharedMemory]:
    """Make a ring's memory. It has a name only within the block, so a crash leaves nothing."""
    segment = posix_ipc.SharedMemory(None, posix_ipc.O_CREX, size=HEADER_SIZE + capacity)
    try:
        with mmap.mmap(segment.fd, segment.size) as memory:
            memory.write(bytes(segment.size))
        yield segment
    finally:
        segment.unlink()
        segment.close_fd()


class ByteRing:
    """One writer, which never waits, and one reader. Each moves its own count, after its copy."""

    def __init__(self, descriptor: int, capacity: int = CAPACITY) -> None:
        """Open the ring of `capacity` bytes in a segment, or with -1, in memory of its own."""
        self.memory = mmap.mmap(descriptor, HEADER_SIZE + capacity)
        _ = self.memory[:: mmap.PAGESIZE]  # so that no tick meets a page fault
        self._capacity = capacity
        self._counts = memoryview(self.memory)[:HEADER_SIZE].cast("q")
        self._bytes = memoryview(self.memory)[HEADER_SIZE:]

    @classmethod
    def named(cls, name: str) -> "ByteRing":
        """Open the ring in another process's segment."""
        segment = posix_ipc.SharedMemory(name)
        with contextlib.ExitStack() as stack:
            stack.callback(segment.close_fd)
            return cls(segment.fd)

    def put(self, data: bytes | memoryview) -> bool:
        """Add all of `data`, or nothing if there is no room. Return whether there was."""
        written, read = self._counts
        size = len(data)
        if written + size - read > self._capacity:
            return False
        at = written % self._capacity
        if (beyond := at + size - self._capacity) <= 0:
            self._bytes[at : at + size] = data
        else:
            self._bytes[at:] = data[:-beyond]
            self._bytes[:beyond] = data[-beyond:]
        self._counts[0] = written + size
        return True

    def take(self, most: int = CAPACITY) -> bytearray:
        """Remove and return the oldest bytes, up to `most` of them."""
        written, read = self._counts
        at = read % self._capacity
        size = min(written - read, most)
        data = bytearray(self._bytes[at : at + size])
        data += self._bytes[: size - len(data)]
        self._counts[1] = read + size
        return data
