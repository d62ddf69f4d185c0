"""Render equations and diagrams while MkDocs builds the site, so that it needs no network."""

import base64
import html
import re
from typing import Any

import mermaidx
from latex2mathml.converter import convert

_EQUATION = re.compile(r'(?<=class="arithmatex">)\\([(\[])(.*?)\\[)\]](?=</)', re.DOTALL)
_DIAGRAM = re.compile(r'<pre class="diagram"><code>(.*?)</code></pre>', re.DOTALL)


def on_page_content(content: str, **_: Any) -> str:
    """Return a page's HTML, with MathML for its LaTeX and SVG for its Mermaid."""
    return _DIAGRAM.sub(_image, _EQUATION.sub(_mathml, content))


def _mathml(match: re.Match[str]) -> str:
    return convert(html.unescape(match[2]), display="block" if match[1] == "[" else "inline")


def _image(match: re.Match[str]) -> str:
    svg = mermaidx.render(html.unescape(match[1])).svg()
    data = base64.b64encode(svg.encode()).decode()
    return f'<p><img alt="Diagram" src="data:image/svg+xml;base64,{data}"></p>'
