"""Marking where a printed formula and its correction differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from markupsafe import Markup

from .mathml import SCRIPTS, Node, display, lines, parse

Row = Sequence[Node]


def side_by_side(printed: str, corrected: str) -> tuple[Markup, Markup]:
    old, new = ([parse(line) for line in lines(latex)] for latex in (printed, corrected))
    _mark_rows(old, new)
    for line in (*old, *new):
        for term in line.children:
            _join_marks(term)
    return Markup("").join(map(display, old)), Markup("").join(map(display, new))


def _key(node: Node) -> str:
    """What a node says, whatever its spacing."""
    return f"{node.tag}({node.text}{','.join(map(_key, node.children))})"


def _keys(row: Row) -> list[str]:
    return [_key(node) for node in row]


def _unmatched(old: Row, new: Row) -> list[tuple[Row, Row]]:
    changes = SequenceMatcher(None, _keys(old), _keys(new), autojunk=False).get_opcodes()
    return [(old[a:b], new[c:d]) for change, a, b, c, d in changes if change != "equal"]


def _without_shared(old: Row, new: Row) -> tuple[Row, Row]:
    """Leave out compound terms that have only moved, unless the move is the whole difference."""
    old_keys, new_keys = _keys(old), _keys(new)
    shared = {key for key in old_keys if old_keys.count(key) == new_keys.count(key)}
    left, right = (
        [node for node in row if not node.children or _key(node) not in shared] for row in (old, new)
    )
    return (old, new) if _keys(left) == _keys(right) else (left, right)


def _mark_rows(old: Row, new: Row) -> None:
    """Descend while the shapes agree, so that a numerator is compared with a numerator."""
    for left, right in _unmatched(*_without_shared(old, new)):
        if len(left) == len(right) or (left and right and left[0].tag == right[0].tag == "mrow"):
            for pair in zip(left, right, strict=False):
                _mark_pair(*pair)
            _mark_leaves(left[len(right) :], right[len(left) :])
        else:
            _mark_leaves(left, right)


def _mark_pair(old: Node, new: Node) -> None:
    if old.tag != new.tag and len(old.leaves() + new.leaves()) <= 3:
        old.changed = new.changed = True
    elif old.tag != new.tag or not old.children:
        _mark_leaves([old], [new])
    elif old.tag in SCRIPTS and len(old.children) == len(new.children):
        _mark_pair(old.children[0], new.children[0])
        # A lone sign in an exponent is too small to see, so the whole script is marked.
        for left, right in zip(old.children[1:], new.children[1:], strict=True):
            left.changed = right.changed = _key(left) != _key(right)
    elif old.tag != "mrow" and len(old.children) == len(new.children):
        for pair in zip(old.children, new.children, strict=True):
            _mark_pair(*pair)
    else:
        _mark_rows(old.children, new.children)


def _mark_leaves(old: Row, new: Row) -> None:
    """Mark the symbols that differ or, if only their arrangement does, all of them."""
    left, right = ([leaf for node in row for leaf in node.leaves()] for row in (old, new))
    changed = [leaf for sides in _unmatched(left, right) for side in sides for leaf in side]
    if not changed and _keys(old) != _keys(new):
        changed = left + right
    for leaf in changed:
        leaf.changed = True


def _join_marks(node: Node) -> None:
    """A term whose symbols have all changed gets one mark."""
    for child in node.children:
        _join_marks(child)
    if node.children and all(child.changed for child in node.children):
        node.changed = True
        for child in node.children:
            child.changed = False
