"""Jobs that take turns, each until its next pass, so that one read of the data serves the passes of all."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Any

type Read = Callable[[list[Any]], list[Any]]  # from passes to the sums of each

_JOB = ContextVar["_Job | None"]("job", default=None)


def side_by_side[T](calls: Sequence[Callable[[], T]]) -> list[T]:
    """The calls must be about the same rows. The reads are made on this thread."""
    jobs = [_Job(call) for call in calls]
    try:
        for job in jobs:
            job.thread.start()
            job.wait()
        while waiting := [(job, job.request) for job in jobs if job.request]:
            sums = waiting[0][1].read([request.step for _, request in waiting])
            for (job, _), own in zip(waiting, sums, strict=True):
                job.answers.put(own)
                job.wait()
        return [job.outcome.result() for job in jobs]
    finally:
        for job in jobs:
            job.stop()


def sums_of(step: Any, read: Read) -> Any:
    """Within a job, this ends its turn."""
    job = _JOB.get()
    return job.ask(_Request(step, read)) if job else read([step])[0]


@dataclass(frozen=True)
class _Request:
    step: Any
    read: Read


class _Job:
    """A coroutine. It needs a thread, as it pauses deep in the core."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self.thread = Thread(target=self._run, args=(call,), context=copy_context(), daemon=True)
        self.request: _Request | None = None
        self.answers = SimpleQueue[Any]()  # None stops it
        self.outcome = Future[Any]()
        self._requests = SimpleQueue[_Request | None]()  # None once it has ended

    def ask(self, request: _Request) -> Any:
        self._requests.put(request)
        if (answer := self.answers.get()) is None:
            raise CancelledError
        return answer

    def wait(self) -> None:
        """Until its turn ends. Raises what it raised."""
        self.request = self._requests.get()
        if self.request is None:
            self.outcome.result()

    def stop(self) -> None:
        """It may use the core's memory of the caller, so not even a second Ctrl-C leaves it running."""
        self.answers.put(None)
        while self.thread.is_alive():
            with suppress(KeyboardInterrupt):
                self.thread.join()

    def _run(self, call: Callable[[], Any]) -> None:
        _JOB.set(self)
        try:
            self.outcome.set_result(call())
        except BaseException as error:
            self.outcome.set_exception(error)
        self._requests.put(None)
