"""What installed packages register through entry points."""

from importlib.metadata import EntryPoint, entry_points

from ..errors import InputError


def registered(group: str) -> list[EntryPoint]:
    found = sorted(
        entry_points(group=f"eigencheck.{group}"), key=lambda each: (each.name != "eigencheck", each.name)
    )
    if not found:
        raise InputError(f"no {group} are installed; install the package with pip, which registers them")
    return found


def witness_entry_points() -> list[EntryPoint]:
    return registered("witnesses")
