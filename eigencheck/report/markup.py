"""The template languages. Whatever a template prints is escaped for its language, unless it is `Markup`."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import tex

_MINUS = re.compile(r"(?<![\w)-])-(?=\d)")
_SCIENTIFIC = re.compile(r"(?<![\w.^/])(\d+(?:\.\d+)?)e\+?(-?)0*(\d+)\b(?![.^]\d)")
_POWER = re.compile(r"(?<=\S)\^([−-]?(?:\((?:[^()]|\([^()]*\))*\)|(?:\d++(?:\.\d++)?+|[^\W\d])(?![\w/^(])))")


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>#|$&~]|^[-+=]|:(?=//)", r"\\\g<0>", re.sub(r"\s+", " ", text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`*", text)))


def _code_span(text: str) -> Markup:
    fence, padding = _fence(text, 1), " " if "`" in text else ""
    return Markup(fence + padding + " ".join(text.split()) + padding + fence)


def _math_block(latex: str) -> Markup:
    fence = _fence(latex, 3)
    return Markup(f"{fence}math\n{' '.join(latex.split())}\n{fence}")


def _raised(text: str) -> Markup:
    """Plain text as HTML, with 2e-4 and n^−α set as powers wherever their extent is beyond doubt."""
    text = _SCIENTIFIC.sub(lambda number: f"{number[1]}·10^({number[2]}{number[3]})".removeprefix("1·"), text)
    pieces = _POWER.split(_MINUS.sub("−", text))
    return Markup("").join(
        Markup("<sup>{}</sup>").format(piece[1:-1] if piece[0] == "(" else piece) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


def _escaping(escape: Callable[[str], str]) -> Callable[[Any], Markup]:
    return lambda value: value if isinstance(value, Markup) else Markup(escape(str(value)))


def duration(seconds: float) -> str:
    for unit, size in ("min", 60), ("s", 1), ("ms", 1e-3):
        if seconds >= (120 if unit == "min" else size):
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def _counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


@cache
def environment(language: str) -> Environment:
    """For "html" (SVG too), "md" or "tex"."""
    escape = {"md": _markdown, "tex": tex.text}.get(language)
    built = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_escaping(escape) if escape else None,
    )
    built.filters |= {
        "capitalised": lambda text: text[:1].upper() + text[1:],
        "code_span": _code_span,
        "counted": _counted,
        "duration": duration,
        "math_block": _math_block,
        "raised": _raised,
        "tex_formula": lambda line: Markup(tex.formula(line)),
    }
    return built
