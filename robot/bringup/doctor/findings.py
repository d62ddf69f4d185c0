"""What a check found, and how it is shown."""

import textwrap
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

Verdict: TypeAlias = Literal["ok", "fixed", "warning", "failure"]
_LABELS = {"ok": "ok", "fixed": "FIXED", "warning": "WARN", "failure": "FAIL"}


class Finding(NamedTuple):
    """Whatever is not right comes with its remedy."""

    verdict: Verdict
    subject: str  # such as a joint's name, a bus's or "imu"
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        head = f"{_LABELS[self.verdict]:6}{self.subject}: {self.text}"
        return f"{head}\n{textwrap.indent(self.remedy, ' ' * 8)}".rstrip()


def has_failure(findings: Iterable[Finding]) -> bool:
    """Return whether any of them forbids going on."""
    return any(finding.verdict == "failure" for finding in findings)
