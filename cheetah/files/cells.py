"""Telling a comment in a table from a spreadsheet's error, such as #REF!. Both begin with #."""

import re

_TOKEN = re.compile(r'#[^\s,;|"]*')
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NEXT_IS_VALUE = re.compile(rf"(?: *[,;|\t] *)(?:{_NUMBER}|#[^\s,;|]+) *(?:[,;|\t]|$)")
_VALUE = re.compile(rf"{_NUMBER}|#\S+")
_MARKED = re.compile(r"[!?]$|/|^#[¡¿]")
# Those that are errors wherever they stand: the English ones, and others that bear no mark.
_KNOWN = re.compile(
    r"#(REF!|N/A|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!|GETTING_DATA"
    r"|NV|YOK|HIÁNYZIK|NEDOSTUPNÝ|NENÍ_K_DISPOZICI)",
    re.IGNORECASE,
)
_LOOKED_AT = 400  # characters after a #


def without_comment(line: str) -> str:
    """Return a line up to its comment, if it has one. An error stays, for the reader to refuse."""
    if "#" not in line:
        return line
    quoted = False
    done = 0
    for token in _TOKEN.finditer(line):
        start, end = token.span()
        quoted = quoted ^ (line.count('"', done, start) % 2 == 1)
        done = start
        before = line[max(start - _LOOKED_AT, 0) : start]
        if not (quoted or _is_error(before, token[0], line[end : end + _LOOKED_AT])):
            return line[:start]
    return line


def _is_error(before: str, token: str, after: str) -> bool:
    """In every language an error is one word in capitals, which fills a cell among numbers."""
    if len(token) < 3 or token[1] in "0123456789+-.":  # such as a row that is commented out
        return False
    words = after.split()
    fills_cell = not words or after.lstrip(" ")[0] in ",;|\t"
    numbers_follow = bool(words) and all(map(_VALUE.fullmatch, words[:3]))
    if _KNOWN.fullmatch(token):
        return True
    is_bar = not token.strip("#")  # as of a column that is too narrow
    if token != token.upper() or not (is_bar or any(map(str.isalpha, token))):
        return False
    if _NEXT_IS_VALUE.match(after) or (fills_cell and before.rstrip(" ").endswith((",", ";", "|"))):
        return True
    among_cells = bool(before.strip())
    if _MARKED.search(token):
        return numbers_follow or (fills_cell and (among_cells or bool(after.strip(" "))))
    return (numbers_follow and (among_cells or len(words) > 1)) or (
        is_bar and among_cells and fills_cell
    )
