"""Map tasks over Ray Data actor pools, one task a block."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import pyarrow as pa

from chunkmill.errors import UsageError
from chunkmill_jobs.errors import JobError
from chunkmill_jobs.options import PoolOptions
from chunkmill_jobs.ray_session import ray_session

_PLANNED_WORKERS = 64  # for a cluster whose workers have not started yet


class Stage(NamedTuple):
    """`build()` runs once an actor. What it returns is called on each task or earlier result."""

    build: Callable[[], Callable[[Any], Any]]
    gpus: int = 0  # the size of its pool, if it runs on GPUs


def pack(value: Any) -> pa.Table:
    return pa.table({"pickle": pa.array([pickle.dumps(value)], pa.large_binary())})


def unpack(block: pa.Table) -> Any:
    return pickle.loads(block["pickle"][0].as_py())


class Actor:
    """Errors travel as values, to reach the user without Ray's retries and stack traces."""

    def __init__(self, build: bytes) -> None:
        import ray

        self.work = self._guard(ray.get(pickle.loads(build)))

    def __call__(self, block: pa.Table) -> pa.Table:
        value = self.work if isinstance(self.work, Exception) else unpack(block)
        return pack(value if isinstance(value, Exception) else self._guard(self.work, value))

    @staticmethod
    def _guard(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (JobError, UsageError) as error:
            return error


class Pool:
    def __init__(self, options: PoolOptions, local: bool) -> None:
        import ray

        self.options, self.local = options, local
        resources = ray.cluster_resources()
        self.cpus = int(resources.get("CPU", 0))
        self.workers = options.gpus or options.workers or self.cpus or _PLANNED_WORKERS
        if local and options.gpus > (gpus := int(resources.get("GPU", 0))):
            raise UsageError(f"--gpus is {options.gpus}, but this machine has {gpus}.")

    def require_visible(self, names: Sequence[str | None]) -> None:
        """Refuse those names that are local paths, if a node with CPUs or GPUs cannot see them."""
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        paths = [name for name in names if name and os.path.isabs(name)]
        if self.local or not paths:
            return
        look = ray.remote(num_cpus=0)(lambda: [path for path in paths if not os.path.exists(path)])
        nodes = [n for n in ray.nodes() if n["Alive"] and {"CPU", "GPU"} & n["Resources"].keys()]
        looks = [
            look.options(scheduling_strategy=OnNode(n["NodeID"], True)).remote() for n in nodes
        ]
        for node, unseen in zip(nodes, ray.get(looks), strict=True):
            if unseen:
                where = f"The node {node['NodeManagerAddress']} cannot see {unseen[0]}."
                raise UsageError(f"{where} Use an object store, or a folder that all nodes mount.")

    def map(self, stages: Sequence[Stage], tasks: Sequence[Any]) -> Iterator[Any]:
        """The last stage's results, as they come. Tasks start in the order given."""
        import ray.data

        rows = [{"pickle": pickle.dumps(task)} for task in tasks]
        data: ray.data.Dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        del rows
        context = data.context
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_no_progress_timeout_s = -1  # documents have limits of their own
        context.max_consecutive_actor_init_deaths = 20  # a spot node may go at any moment
        context.op_resource_reservation_enabled = False
        # With one task an actor, Ray's default thresholds would never let the pool grow.
        context.autoscaling_config.actor_pool_util_upscaling_threshold = 0.75
        context.autoscaling_config.actor_pool_util_downscaling_threshold = 0.25
        fed = len(stages) > 1
        for stage in stages:
            # A pickled reference pins its object, so an actor that restarts still finds it.
            build = ray.cloudpickle.dumps(ray.put(stage.build))
            most = stage.gpus or self.options.workers or (self.cpus if self.local else len(tasks))
            most = min(most, len(tasks), self.options.gpus if fed else most)
            first = most if stage.gpus else max(1, min(most, self.cpus))
            data = data.map_batches(
                Actor,
                fn_constructor_args=(build,),
                batch_size=1,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(
                    min_size=first if self.local else 1,
                    initial_size=first,
                    max_size=most,
                    max_tasks_in_flight_per_actor=1,  # a queue would hide work from idle actors
                ),
                num_cpus=0 if stage.gpus else 1,
                num_gpus=1 if stage.gpus else 0,
            )
        try:
            for block in data.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                if isinstance(value := unpack(block), Exception):
                    raise value
                yield value
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise JobError(f"Ray could not finish the job: {cause}") from error


@contextmanager
def open_pool(options: PoolOptions) -> Iterator[Pool]:
    with ray_session(options.ray_address, options.workers, options.names_classes) as local:
        yield Pool(options, local)
