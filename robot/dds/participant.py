"""Participant: some topics of one DDS domain, on one network adapter."""

import contextlib
import os
import platform
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from cheetah.extras import install_advice
from robot.process.messages import LinkError

_CONFIG = """<CycloneDDS><Domain Id="any"><General><Interfaces>
<NetworkInterface name={}/>
</Interfaces></General></Domain></CycloneDDS>"""
_THREADS = Path("/proc/self/task")
_LEAST_NICE = -20
_NEWEST_WITH_WHEELS = (3, 13)  # of Python
_BUILD = """\
pip has no wheel of cyclonedds for this computer. Build it, with git, cmake and a C compiler:
    git clone --branch 0.10.5 https://github.com/eclipse-cyclonedds/cyclonedds
    cmake -S cyclonedds -B build -DCMAKE_INSTALL_PREFIX=$HOME/cyclone -DENABLE_SHM=OFF
    cmake --build build --target install
    CYCLONEDDS_HOME=$HOME/cyclone {python} -m pip install cyclonedds==0.10.5"""


def installation_steps() -> str:
    """Say how this computer gets cyclonedds."""
    if sys.version_info[:2] > _NEWEST_WITH_WHEELS:
        return "cyclonedds has no wheel for this Python. Use Python 3.11 to 3.13"
    if platform.machine() != "x86_64":
        return _BUILD.format(python=sys.executable)
    return f"Install it with: {install_advice('unitree')}"


class Participant:
    """It never waits, and never hears itself. A payload is CDR, with its header of four bytes.

    Args:
        adapter: The network adapter's name.
        domain: The DDS domain's number.
        reads: The topics to read, each with the number of samples that it keeps.
        writes: The topics to write, likewise.
    """

    def __init__(
        self, adapter: str, domain: int, reads: Mapping[str, int], writes: Mapping[str, int]
    ) -> None:
        try:
            from cyclonedds import core, pub, sub, topic
            from cyclonedds.domain import Domain, DomainParticipant

            from robot.dds.unitree_types import check_identifiers, type_of
        except ImportError:
            raise LinkError(f"this needs the package cyclonedds. {installation_steps()}") from None
        check_identifiers()
        self._error = core.DDSException
        threads = set(_THREADS.iterdir())
        try:
            self._domain = Domain(domain, _CONFIG.format(quoteattr(adapter)))
            participant = DomainParticipant(domain)
        except (self._error, UnicodeError):
            raise LinkError(
                f"cannot join DDS domain {domain} on {adapter}. Check that the adapter is up and "
                "has an address. In a ROS environment, unset LD_LIBRARY_PATH and CYCLONEDDS_HOME"
            ) from None
        _favour(set(_THREADS.iterdir()) - threads)
        topics = {name: topic.Topic(participant, name, type_of(name)) for name in {*reads, *writes}}
        policy = core.Policy
        # A reliable writer and a best-effort reader match whatever the other side has chosen.
        reading = policy.Reliability.BestEffort, policy.IgnoreLocal.Participant
        writing = policy.Reliability.Reliable(max_blocking_time=0)
        self._readers: dict[str, tuple[Any, int]] = {}
        self._writers: dict[str, tuple[Any, Any]] = {}
        for name, depth in reads.items():
            qos = core.Qos(*reading, policy.History.KeepLast(depth))
            self._readers[name] = sub.DataReader(participant, topics[name], qos), depth
        for name, depth in writes.items():
            qos = core.Qos(writing, policy.History.KeepLast(depth))
            sample = type_of(name).deserialize(b"")
            self._writers[name] = pub.DataWriter(participant, topics[name], qos), sample

    def take(self, topic: str) -> list[bytes]:
        """Return the payloads that have come since the last call, oldest first."""
        reader, depth = self._readers[topic]
        return [each.payload for each in reader.take(depth) if each.sample_info.valid_data]

    def write(self, topic: str, payload: bytes) -> None:
        """Send a payload. One that cannot be sent is lost, as on a bad cable."""
        writer, sample = self._writers[topic]
        sample.payload = payload
        with contextlib.suppress(self._error):
            writer.write(sample)

    def has_reader(self, topic: str) -> bool:
        """Return whether somebody reads a topic that we write."""
        return self._writers[topic][0].get_publication_matched_status().current_count > 0

    def close(self) -> None:
        """Leave the domain. The library deletes an entity with its last reference."""
        self._readers.clear()
        self._writers.clear()
        self._domain = None


def _favour(threads: Iterable[Path]) -> None:
    """Put the library's threads ahead of ordinary ones, if that is allowed: they carry states."""
    for thread in threads:
        with contextlib.suppress(PermissionError, ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, int(thread.name), _LEAST_NICE)
