"""The process in which one witness works. It keeps its caches between statements, and can be killed alone."""

import os
import pickle
import signal
import sys
from importlib.metadata import EntryPoint

from ..errors import InputError
from .direct import crashed
from .evidence import Evidence, Outcome
from .registry import all_claims


def serve(reference: str) -> None:
    """Answer requests from the parent, the only writer of this pipe, until it closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    witness = EntryPoint("witness", reference, "eigencheck.witnesses").load()
    # Loading the claims declares their symbols, which derivations typeset.
    all_claims()
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        request = pickle.load(requests)
        try:
            reply = dict(witness.describe()) if request is None else witness.judge(*request)
        except InputError as error:
            reply = Evidence(witness.kind, Outcome.UNDECIDED, f"It cannot be judged: {error}.")
        except Exception as error:
            reply = crashed(witness.kind, error)
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
