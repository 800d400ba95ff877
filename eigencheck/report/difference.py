"""Marking where a printed formula and its correction differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from markupsafe import Markup

from .mathml import Node, display, lines, parse


def side_by_side(printed: str, corrected: str) -> tuple[Markup, Markup]:
    old, new = ([parse(line) for line in lines(latex)] for latex in (printed, corrected))
    _mark_rows(old, new)
    return Markup("").join(map(display, old)), Markup("").join(map(display, new))


def _unmatched(old: Sequence[Node], new: Sequence[Node]) -> list[tuple[Sequence[Node], Sequence[Node]]]:
    matcher = SequenceMatcher(None, [_key(node) for node in old], [_key(node) for node in new], autojunk=False)
    return [(old[a:b], new[c:d]) for change, a, b, c, d in matcher.get_opcodes() if change != "equal"]


def _key(node: Node) -> str:
    """What a node says, whatever its spacing."""
    return f"{node.tag}({node.text}{','.join(map(_key, node.children))})"


def _mark_rows(old: Sequence[Node], new: Sequence[Node]) -> None:
    """Descend while the shapes agree, so that a swapped numerator is compared with a numerator."""
    for left, right in _unmatched(old, new):
        if len(left) == len(right):
            for pair in zip(left, right, strict=True):
                _mark_pair(*pair)
        elif left and right and left[0].tag == right[0].tag == "mrow":
            _mark_pair(left[0], right[0])
            _mark_leaves(left[1:], right[1:])
        else:
            _mark_leaves(left, right)


def _mark_pair(old: Node, new: Node) -> None:
    if old.tag != new.tag or not old.children:
        _mark_leaves([old], [new])
    elif old.tag != "mrow" and len(old.children) == len(new.children):
        for pair in zip(old.children, new.children, strict=True):
            _mark_pair(*pair)
    else:
        _mark_rows(old.children, new.children)


def _mark_leaves(old: Sequence[Node], new: Sequence[Node]) -> None:
    """Mark the symbols that differ or, if only their arrangement does, all of them."""
    left, right = ([leaf for node in side for leaf in node.leaves()] for side in (old, new))
    changed = [leaf for sides in _unmatched(left, right) for side in sides for leaf in side]
    if not changed and list(map(_key, old)) != list(map(_key, new)):
        changed = left + right
    for leaf in changed:
        leaf.attributes["class"] = f"{leaf.attributes.get('class', '')} changed".strip()
