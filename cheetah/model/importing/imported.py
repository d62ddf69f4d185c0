"""What reading a robot's file gives."""

from typing import NamedTuple

from cheetah.model.description import Description


class Imported(NamedTuple):
    """A description, and what its user should know of how it was found."""

    description: Description
    sources: dict[str, str]  # what each foot, by its leg's name, and the "trunk" was found from
    notes: list[str]  # what had to be guessed, locked or moved
    ignored: list[str]  # the kinds of thing that the file has, and a description does not
