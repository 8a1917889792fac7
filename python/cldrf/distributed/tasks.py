"""Work on every partition, as a Dask graph, on whichever scheduler Dask is set to use."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import dask.threaded
from dask.base import get_scheduler
from dask.callbacks import Callback
from dask.optimization import cull
from dask.task_spec import Task, TaskRef

from cldrf.distributed.workers import current_client, portable

_FAN_IN = 8
_LOOK_EVERY = 0.2  # seconds


@dataclass(frozen=True)
class Parts:
    """For each partition a task, a future or a value, and the graph that the tasks draw on."""

    items: Sequence[Any]
    graph: dict[Any, Any]

    @classmethod
    def of(cls, frame: Any) -> Parts:
        pieces = frame.to_delayed()
        distinct = {id(graph): graph for graph in (piece.__dask_graph__() for piece in pieces)}  # usually just one
        graph = {key: task for graph in distinct.values() for key, task in graph.items()}
        return cls([graph[p.key] if isinstance(graph[p.key], Task) else TaskRef(p.key) for p in pieces], graph)

    def map(self, work: Callable[..., Any], *arguments: Iterable[Any]) -> Parts:
        """Each task holds the one before, so a partition is read and dropped in one, and never spilled or sent."""
        run, name = portable(work), _fresh("partition")
        rows = zip(self.items, *arguments, strict=True)
        return Parts([Task((name, number), run, *values) for number, values in enumerate(rows)], self.graph)


class Runner:
    """Counts the passes, and shows how far each has come."""

    def __init__(self, show: Callable[[str], None] | None) -> None:
        self._show = show
        self._passes = 0

    def total(self, parts: Parts, merge: Callable[[Any, Any], Any]) -> Any:
        """Merges neighbours in a fixed tree, so that no sum depends on which worker finishes first."""
        run, levels = portable(partial(_merged, merge)), [parts.items]
        while len(levels) == 1 or len(levels[-1]) > 1:
            name, below = _fresh("merge"), [task.ref() for task in levels[-1]]
            starts = range(0, len(below), _FAN_IN)
            levels.append([Task((name, start), run, *below[start : start + _FAN_IN]) for start in starts])
        self._passes += 1
        tasks, milestones = [task for level in levels for task in level], levels[1] if self._show else []
        *watched, result = self._submit(parts.graph, tasks, [*milestones, tasks[-1]])
        if not current_client():
            return result
        while watched and not result.done():
            self._tell(sum(future.done() for future in watched) / len(watched))
            with suppress(TimeoutError):
                result.exception(_LOOK_EVERY)
        return result.result()

    def keep(self, parts: Parts) -> Parts:
        """The results stay where they are. Dask remembers how it made them, should their worker die."""
        return Parts(self._submit(parts.graph, parts.items, parts.items), {})

    def _submit(self, graph: dict[Any, Any], tasks: Sequence[Any], wanted: Sequence[Any]) -> list[Any]:
        """Futures from a cluster, and values from a local scheduler."""

        def after_task(_key: Any, _result: Any, _graph: Any, state: dict[str, Any], _worker: Any) -> None:
            self._tell(len(state["finished"]) / len(graph))

        keys = [task.key for task in wanted]
        graph = cull(graph | {task.key: task for task in tasks}, keys)[0]
        if client := current_client():
            return list(client.get(graph, keys, sync=False))
        with Callback(posttask=after_task) if self._show else nullcontext():
            return list((get_scheduler() or dask.threaded.get)(graph, keys))

    def _tell(self, share: float) -> None:
        if self._show:
            self._show(f"Pass {self._passes} over the partitions: {share:.0%}")


def _merged(merge: Callable[[Any, Any], Any], *parts: Any) -> Any:
    return reduce(merge, parts)


def _fresh(name: str) -> str:
    return f"cldrf_{name}-{uuid.uuid4().hex}"
