"""The claims of some papers, under ids that are unique among them."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ..errors import InputError, LocatedError
from ..language.claim import Claim
from ..language.paper import Paper
from ..language.statements import Statement


class Catalogue:
    """`papers` are to be checked, and `others` may be cited. Where two have the same id for a claim, the
    earlier keeps it, and the later one's is `PAPER/ID`."""

    def __init__(self, papers: Sequence[Paper], others: Sequence[Paper] = ()) -> None:
        self.checked = [paper.id for paper in papers]
        self.papers = {x.id: x for x in (*papers, *(each for each in others if each.id not in self.checked))}
        self._ids: dict[str, str] = {}
        self.claims: dict[str, Claim] = {}
        for paper in self.papers.values():
            for claim in paper.claims:
                qualified = f"{paper.id}/{claim.id}"
                name = self._ids[qualified] = qualified if claim.id in self.claims else claim.id
                self.claims[name] = replace(claim, id=name, source=paper.id)
        for name, claim in self.claims.items():
            parts, depends_on = (self._resolved(claim, each) for each in (claim.parts, claim.depends_on))
            self.claims[name] = replace(claim, parts=parts, depends_on=depends_on)
        try:
            TopologicalSorter({name: claim.parts for name, claim in self.claims.items()}).prepare()
        except CycleError as error:
            claim = self.claims[error.args[1][0]]
            raise LocatedError(f"{claim.location}: {claim.id} is a part of itself") from None

    def _resolved(self, claim: Claim, references: Iterable[str]) -> list[str]:
        """Each is looked up in the claim's own paper, and then in those that it cites."""
        paper, found = self.papers[claim.source], []
        for each in references:
            names = (*(f"{owner}/{each}" for owner in (paper.id, *paper.cites)), each)
            if (name := next((x for x in names if x in self._ids), None)) is None:
                advice = (
                    _nearest(each, [x.id for x in paper.claims])
                    or "if it is another paper's, name that in `cites`"
                )
                raise LocatedError(
                    f"{claim.location}: {claim.id} refers to the unknown id {each!r}; {advice}"
                )
            found.append(self._ids[name])
        return found

    def find(self, typed: str) -> Claim:
        """The claim with this id. `Lemma 10`, `lemma_10` and `eq74` are understood too."""
        spelled = re.sub(r"(?<=[a-z]{2})\.[\s_]*|[\s_]+", "-", typed.strip().lower())
        spelled = re.sub(
            r"^(?:equation|eq)?-?(\d+)$", r"eq-\1", re.sub(r"^([a-z]+)(\d+)$", r"\1-\2", spelled)
        )
        if claim := self.claims.get(self._ids.get(typed, typed)) or self.claims.get(spelled):
            return claim
        advice = _nearest(spelled, list(self.claims)) or "`eigencheck list` shows them all"
        raise InputError(f"no claim has the id {typed[:100]!r}; {advice}")

    def select(self, ids: Iterable[str] = ()) -> list[Claim]:
        """Those claims, or else all that are to be checked, with their parts and in the papers' order."""
        pending = [*map(self.find, ids)] or [x for x in self.claims.values() if x.source in self.checked]
        wanted = set()
        while pending:
            wanted.add((claim := pending.pop()).id)
            pending += (self.claims[part] for part in claim.parts if part not in wanted)
        return [claim for claim in self.claims.values() if claim.id in wanted]

    def statements_of(self, claim: Claim) -> list[Statement]:
        """Those of its parts, then its own."""
        return [
            *(x for part in claim.parts for x in self.statements_of(self.claims[part])),
            *claim.statements,
        ]

    def resting_on(self, claim: Claim) -> list[str]:
        """Every claim whose proof uses this one, directly or not."""
        reached = {claim.id}
        while more := {x.id for x in self.claims.values() if reached & {*x.depends_on, *x.parts}} - reached:
            reached |= more
        return [each for each in self.claims if each in reached and each != claim.id]


def _nearest(typed: str, ids: list[str]) -> str:
    nearest = difflib.get_close_matches(typed[:100], ids) or [x for x in ids if typed and typed in x][:3]
    return f"the nearest are {', '.join(nearest)}" if nearest else ""
