"""On the tests' path, this makes conversion misbehave on files that start with `!fault`.

`!fault KIND` fails every time, and `!fault KIND PATH` only until the file PATH exists.
"""

import sys


def misbehave(kind, marker=None):
    import ctypes
    import os
    import signal
    import time

    if marker:
        if os.path.exists(marker):
            return
        with open(marker, "w") as file:
            file.write(str(os.getppid()))
    if kind == "segfault":
        ctypes.string_at(0)
    elif kind == "hang":
        ctypes.PyDLL(None).sleep(3600)  # native, and holding the interpreter's lock
    elif kind == "memory":
        hoard = []
        while len(hoard) < 300:
            hoard.append(b"x" * (10 << 20))
            time.sleep(0.002)
    elif kind == "kill-actor":
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)
    elif kind == "slow":
        time.sleep(0.3)


if "chunkmill_jobs.supervisor" in sys.orig_argv:
    from chunkmill.convert import route

    def convert(filename, data, *rest, real=route.convert):
        if data.startswith(b"!fault "):
            misbehave(*data.decode().splitlines()[0].split()[1:])
        return real(filename, data, *rest)

    route.convert = convert
