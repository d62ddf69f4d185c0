"""Redraw the diagram in docs/control/states.md from MITController's transition table."""

import re
from pathlib import Path

from user.mit_controller import MITController
from user.mit_controller.fsm import FROM_ANYWHERE, transition_table

PAGE = Path(__file__).parents[1] / "docs/control/states.md"


def diagram() -> str:
    """Return the transitions as a Mermaid flowchart."""
    names = {state.mode: state.name for state in MITController.states}
    table = transition_table(MITController.states)
    edges = {(a, b) for a in table for b in table[a] if b not in FROM_ANYWHERE}
    lines = ["flowchart LR", "any([any state])"]
    lines += [f'{name}["{mode} {name}"]' for mode, name in sorted(names.items())]
    lines += [f"any -.-> {names[mode]}" for mode in FROM_ANYWHERE]
    for a, b in sorted(edges):
        if (b, a) not in edges:
            lines.append(f"{names[a]} --> {names[b]}")
        elif a < b:
            lines.append(f"{names[a]} <--> {names[b]}")
    return "\n    ".join(lines) + "\n"


if __name__ == "__main__":
    text = PAGE.read_text("utf-8")
    PAGE.write_text(re.sub(r"(?<=```mermaid\n)[^`]*", diagram(), text), "utf-8")
