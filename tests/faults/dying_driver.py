"""`dying_driver STEP ARGUMENTS...`: the command line, killed just before a step of the protocol."""

import os
import re
import signal
import sys

from chunkmill_jobs import cli
from chunkmill_jobs.store import Store

STEPS = {
    "record the settings": ("write", "_state/settings"),
    "write a commit record": ("write", "_state/commits/"),
    "delete a replaced part": ("remove", "chunks/part-0"),
    "publish a part": ("move", "chunks/"),
    "drop its staged copy": ("remove", "_state/staging/chunks-"),
    "delete a replaced record": ("remove", "_state/commits/"),
    "close the tables": ("write", "chunks/metadata"),
}


def die_before(method, prefix):
    def request(store, *arguments, real=getattr(Store, method), **options):  # noqa: B008
        if re.match(prefix, arguments[-1 if method == "move" else 0]):
            os.kill(os.getpid(), signal.SIGKILL)
        return real(store, *arguments, **options)

    setattr(Store, method, request)


if __name__ == "__main__":
    die_before(*STEPS[sys.argv.pop(1)])
    cli.main()
