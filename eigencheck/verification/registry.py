"""Finding the claims and the witnesses, through entry points, and looking claims up."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from ..errors import InputError
from ..language.claim import Claim

_NAMED = re.compile(r"(eq|theorem|lemma|corollary|proposition|definition|assumption)-\w+")


def _registered(group: str) -> list[EntryPoint]:
    found = sorted(
        entry_points(group=f"eigencheck.{group}"), key=lambda each: (each.name != "eigencheck", each.name)
    )
    if not found:
        raise InputError(f"no {group} are installed; install the package with pip, which registers them")
    return found


def witness_entry_points() -> list[EntryPoint]:
    return _registered("witnesses")


@cache
def all_claims() -> Mapping[str, Claim]:
    claims: dict[str, Claim] = {}
    for entry_point in _registered("claims"):
        for claim in entry_point.load():
            if claim.id in claims:
                raise InputError(f"{entry_point.name} adds the claim {claim.id}, but that id is taken")
            claims[claim.id] = replace(claim, source=claim.source or entry_point.name)
    for claim in claims.values():
        if unknown := {*claim.parts, *claim.depends_on} - claims.keys():
            raise InputError(
                f"the claim {claim.id} refers to {', '.join(sorted(unknown))}, which does not exist"
            )
    return claims


def is_named(claim_id: str) -> bool:
    """Whether it is a numbered equation or a named statement."""
    return _NAMED.fullmatch(claim_id) is not None


def find(typed: str) -> Claim:
    """The claim with this id. `Lemma 10`, `lemma_10` and `eq74` are understood too."""
    claims = all_claims()
    spelled = re.sub(r"[\s_.]+", "-", typed.strip().lower())
    spelled = re.sub(r"^(?:equation|eq)?-?(\d+)$", r"eq-\1", re.sub(r"^([a-z]+)(\d+)$", r"\1-\2", spelled))
    if claim := claims.get(typed) or claims.get(spelled):
        return claim
    containing = [each for each in claims if spelled and spelled in each]
    nearest = difflib.get_close_matches(spelled[:100], claims, cutoff=0.6) or containing[:3]
    advice = f"the nearest are {', '.join(nearest)}" if nearest else "`eigencheck list` shows them all"
    raise InputError(f"no claim has the id {typed[:100]!r}; {advice}")


def select(ids: Iterable[str]) -> list[Claim]:
    """Those claims and their parts, in the sources' order; all claims if there are no ids."""
    wanted, pending = set(), [find(typed) for typed in ids]
    while pending:
        claim = pending.pop()
        if claim.id not in wanted:
            wanted.add(claim.id)
            pending += map(find, claim.parts)
    return [claim for claim in all_claims().values() if claim.id in wanted or not wanted]


def resting_on(claim_id: str) -> list[str]:
    """Every claim whose proof uses this one, directly or not."""
    reached, claims = {claim_id}, all_claims()
    while (
        more := {each.id for each in claims.values() if reached & {*each.depends_on, *each.parts}} - reached
    ):
        reached |= more
    return [each for each in claims if each in reached and each != claim_id]
