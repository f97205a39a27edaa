"""Maps a function over a stream on all cores, in order and in flat memory."""

import gc
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

PATIENCE = 0.5
"""Seconds of work in this process before others are started, since each takes about half as long to start."""

_BATCH_SECONDS = 0.05
_LARGEST_BATCH = 256
_CLUSTER_BATCH = 2048

_job: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(job: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """`map(job, items)`. The job, items and results must pickle; the job is sent once to each worker."""
    items, spent, done = iter(items), 0.0, 0
    while workers < 2 or spent < PATIENCE or not done:
        if not (first := list(islice(items, 1))):
            return
        start = time.perf_counter()
        result = job(first[0])
        spent, done = spent + time.perf_counter() - start, done + 1
        yield result
    ahead = list(islice(items, 2))
    if len(ahead) < 2:
        yield from map(job, ahead)
    else:
        size = max(1, min(_LARGEST_BATCH, int(_BATCH_SECONDS * done / spent)))
        yield from _in_pool(job, chain(ahead, items), workers, size)


def in_batches(
    spread: Callable[..., Iterable[list[Result]]], job: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """`map(job, items)` through another `map` that is costly for each item, such as a cluster's."""
    items = iter(items)
    batches = iter(lambda: list(islice(items, _CLUSTER_BATCH)), [])
    return chain.from_iterable(spread(partial(_mapped, job), batches))


def _mapped(job: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(job, batch))


def _in_pool(job: Callable[[Item], Result], items: Iterator[Item], workers: int, size: int) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork would copy the locks of other threads, such as a progress bar's.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (job, gc.get_threshold()))
    pending: deque[Future[list[Result]]] = deque()
    try:
        while batch := list(islice(items, size)):
            pending.append(pool.submit(_run_batch, batch))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as failure:
        raise ChildProcessError("a worker process died; try --jobs 1") from failure
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(job: Callable[[Any], Any], collecting: tuple[int, int, int]) -> None:
    import signal

    global _job
    _job = job
    # A new interpreter would look for garbage far more often than this program has chosen to.
    gc.set_threshold(*collecting)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_batch(batch: list[Any]) -> list[Any]:
    return _mapped(_job, batch)
