"""Any mix of adds, edits, deletions, new settings and crashes ends equal to a fresh run."""

import shutil
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from tests.helpers import note, replay, rows, tables, write

import chunkmill_jobs
from chunkmill_jobs import lease, plan, shards, steps
from chunkmill_jobs.store import Store

NAMES = st.sampled_from([f"{n}.md" for n in range(8)])


class Crash(BaseException):
    pass


class Unsupervised:
    """A child process for each of several hundred runs would only test the supervisor again."""

    def __init__(self, factory, *limits):
        self.target = factory(lambda seconds: None)

    def call(self, method, arguments, seconds):
        return getattr(self.target, method)(*arguments)


def crash_at(patch, step):
    """From its `step`th change to the store on, the job can change nothing but its lease."""
    lock, changes = threading.Lock(), iter(range(step))
    for method in ("write", "move", "remove"):

        def change(store, name, *rest, real=getattr(Store, method), **options):  # noqa: B008
            with lock:
                if not name.startswith(lease.FOLDER) and next(changes, None) is None:
                    raise Crash
            return real(store, name, *rest, **options)

        patch.setattr(Store, method, change)


class Corpus(RuleBasedStateMachine):
    crashes = 0

    @initialize()
    def start(self):
        self.root = Path(tempfile.mkdtemp())
        self.input, self.output = self.root / "in", self.root / "out"
        write(self.input, {f"{n}.md": note(n) for n in range(6)} | {"kept.md": note("kept")})
        self.options = {"force": True, "tokens": True}
        chunkmill_jobs.run(self.input, self.output, **self.options)

    @rule(name=NAMES, seed=st.integers(0, 3), sections=st.integers(0, 3))
    def add_or_edit(self, name, seed, sections):
        write(self.input, {name: note(seed, sections)})

    @rule(name=NAMES)
    def delete(self, name):
        (self.input / name).unlink(missing_ok=True)

    @rule(limit=st.sampled_from([16, 256]))
    def set_limit(self, limit):
        self.options["max_tokens"] = limit

    @rule(step=st.integers(0, 40))
    def crash(self, step):
        with pytest.MonkeyPatch.context() as patch:
            crash_at(patch, step)
            try:
                chunkmill_jobs.run(self.input, self.output, **self.options)
            except Crash:
                Corpus.crashes += 1
        ids = [row["document_id"] for row in rows(self.output, "chunks")]
        assert len(ids) == len(set(ids))

    @rule()
    def finish(self):
        fresh = tempfile.mkdtemp(dir=self.root)
        for output in (self.output, fresh):
            chunkmill_jobs.run(self.input, output, **self.options)
        assert tables(self.output) == tables(fresh)
        assert not chunkmill_jobs.verify(self.output).faults
        assert replay(self.output) == {row["document_id"] for row in rows(fresh, "chunks")}
        assert not [path for path in self.output.glob("_state/staging/**/*") if path.is_file()]

    def teardown(self):
        if hasattr(self, "root"):
            self.finish()
            shutil.rmtree(self.root)


def test_any_history_ends_equal_to_a_fresh_run(inline, monkeypatch):
    monkeypatch.setattr(steps, "Supervisor", Unsupervised)
    monkeypatch.setattr(shards, "SHORTEST", 0.004)
    monkeypatch.setattr(plan, "MOST_SMALL_SHARDS", 2)
    quick = settings(
        max_examples=12,
        stateful_step_count=14,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Corpus, settings=quick)
    assert Corpus.crashes > 5
