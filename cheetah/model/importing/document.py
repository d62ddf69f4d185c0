"""A robot file's XML, within limits of size and nesting."""

import codecs
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cheetah.files.errors import InputError, quoted
from cheetah.files.reader import MAX_DEPTH

MAX_ELEMENTS = 200_000
XACRO = "is a xacro file, which is a program. To have it run, give it a name that ends in .xacro"


class _Builder:
    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self._depth = 0
        self._count = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth = self._depth + 1
        self._count = self._count + 1
        if tag.startswith("xacro:"):
            raise InputError(XACRO)
        if self._depth > MAX_DEPTH:
            raise InputError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
        if self._count > MAX_ELEMENTS:
            raise InputError(f"holds more than the limit of {MAX_ELEMENTS:,} elements")
        # Or an <Axis> or an RPY would be passed over, and its default taken in silence.
        self.tree.start(tag.lower(), {key.lower(): text for key, text in attributes.items()})

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(tag.lower())

    def doctype(self, name: str, system: str | None, public: str | None, declares: int) -> None:
        if declares or system:
            raise InputError("has a <!DOCTYPE> that may declare entities. Remove it")


def parse_document(content: bytes) -> Element:
    """Return the <robot> element of a URDF, or the <mujoco> element of an MJCF file."""
    # Plain expat, as Gazebo's tags use prefixes that many files never declare.
    builder = _Builder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.StartDoctypeDeclHandler = builder.doctype
    content = content.removeprefix(codecs.BOM_UTF8)
    text = content.lstrip()
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        line = error.lineno + content[: len(content) - len(text)].count(b"\n")
        raise InputError(
            f"line {line}, column {error.offset + 1}: broken XML: {expat.ErrorString(error.code)}. "
            "Close every tag and quote, and save the file as UTF-8"
        ) from None
    except InputError:
        raise
    except (ValueError, LookupError):
        raise InputError("declares an encoding that cannot be read. Save it as UTF-8") from None
    root = builder.tree.close()
    if root.tag not in ("robot", "mujoco"):
        raise InputError(
            f"begins with the element {quoted(root.tag)}; expected a URDF's <robot>, or <mujoco>"
        )
    return root
