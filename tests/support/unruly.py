"""A witness that crashes, dies, hangs or objects on particular claims."""

import os
import time

from eigencheck.verification.evidence import Evidence, Kind, Outcome
from eigencheck.verification.registry import find
from eigencheck.verification.witness import Witness


def judge(statement, run):
    print("chatter that must not reach the runner's pipe")
    if statement in find("eq-44").statements:
        raise RuntimeError("a bug")
    if statement in find("eq-45").statements:
        os._exit(7)
    if statement in find("eq-46").statements:
        time.sleep(600)
    objects = statement in find("eq-31").statements
    return Evidence(Kind.SIMULATION, Outcome.REFUTES if objects else Outcome.SUPPORTS, "as scripted")


WITNESS = Witness(Kind.SIMULATION, lambda _: True, judge)
