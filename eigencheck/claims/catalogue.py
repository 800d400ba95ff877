"""Every paper that eigencheck ships."""

from .extras.paper import PAPER as EXTRAS
from .more_is_better.paper import PAPER as MORE_IS_BETTER
from .post.paper import PAPER as POST

PAPERS = MORE_IS_BETTER, POST, EXTRAS
CLAIMS = tuple(claim for paper in PAPERS for claim in paper.claims)
