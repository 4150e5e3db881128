"""One progress bar in a terminal; plain periodic lines in a log."""

import sys
import threading
import time
from typing import Self

from tqdm import tqdm

_LOG_SECONDS = 30


class Progress:
    """Time left follows the tasks' estimated cost, since the largest files go first."""

    def __init__(self, unit: str, cost: float, quiet: bool) -> None:
        self.unit, self.cost, self.quiet = unit, cost or 1, quiet
        self.done = self.items = self.pages = 0.0
        self._started, self._stop = time.monotonic(), threading.Event()
        layout = "{percentage:3.0f}%|{bar:24}| {desc}"
        hidden = quiet or not sys.stderr.isatty()
        self._bar = tqdm(
            total=1, bar_format=layout, leave=False, disable=hidden, dynamic_ncols=True
        )

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self._tick, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._thread.join()
        self._bar.close()

    def advance(self, cost: float, items: int, pages: int) -> None:
        self.done += cost
        self.items += items
        self.pages += pages

    def _line(self) -> str:
        seconds = time.monotonic() - self._started
        if not self.done:
            return f"working on the first shards, {tqdm.format_interval(seconds)}"
        left = tqdm.format_interval(max(self.cost - self.done, 0) * seconds / self.done)
        pages = f", {self.pages:,.0f} pages" if self.pages else ""
        return f"{self.items:,.0f} {self.unit}{pages}, {self.items / seconds:,.1f}/s, {left} left"

    def _tick(self) -> None:
        while not self.quiet and not self._stop.wait(_LOG_SECONDS if self._bar.disable else 0.25):
            share = min(self.done / self.cost, 1)
            if self._bar.disable:
                print(f"{share:.0%}: {self._line()}", file=sys.stderr, flush=True)
            else:
                self._bar.n = share
                self._bar.set_description_str(self._line())
