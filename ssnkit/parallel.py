"""The one place where work runs in parallel: on threads, or on a Dask cluster."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeGuard

import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that its threads are limited too.
from threadpoolctl import ThreadpoolController

if TYPE_CHECKING:
    from distributed import Client

Workers: TypeAlias = "Executor | Client | None"
"""Where work runs. None stands for a thread on each CPU."""


class RunOptions(TypedDict, total=False):
    executor: Workers
    progress: bool


CPU_GRANTS = ("SSNKIT_THREADS", "SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "PBS_NUM_PPN", "LSB_DJOB_NUMPROC")
RECOUNT_SECONDS = 0.02
"""How long to wait for a result before counting the busy workers again."""
_in_worker = ContextVar("in_worker", default=False)  # a chunk that has chunks of its own runs them in turn
_held_by_caller = ContextVar("held_by_caller", default=False)


def cpu_count() -> int:
    """Count the CPUs that affinity, cgroup quota and batch scheduler leave to this process."""
    import joblib

    grants = [int(value) for name in CPU_GRANTS if (value := os.environ.get(name, "")).isdigit()]
    return max(1, min([joblib.cpu_count(), *grants]))


def slices(length: int, size: float) -> list[slice]:
    """Cut range(length) into chunks. Sizes never depend on the number of workers, so results do not either."""
    step = max(1, int(size))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class Runner:
    """Runs `function(data, chunk)` for many chunks. The data travel to each worker once, however many passes follow.

    `executor` is a `concurrent.futures.Executor` or a `distributed.Client`; by default, a thread per CPU.
    """

    def __init__(self, data: object, *, executor: Workers = None, progress: bool = False) -> None:
        self.executor, self.progress = executor, progress
        self.parcel: Any = _Parcel(data)  # on Dask a future, which reaches the workers as the parcel
        if _is_dask(executor):
            # Unlike scattered data, a task's result is made again when the workers that held it die.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.parcel = executor.submit(_Parcel.itself, self.parcel, pure=False)

    def map(self, function: Callable, chunks: Iterable, label: str, *, total: int | None = None) -> Iterator:
        """Yield the results in the order of the chunks, with only a few under way at a time."""
        total = len(chunks) if total is None else total  # type: ignore[arg-type]
        with one_blas_thread(), ExitStack() as stack:
            if self.executor is None and (total <= 1 or _in_worker.get()):
                results: Iterator = (function(self.parcel.data, chunk) for chunk in chunks)
            else:
                results = self._submit(function, iter(chunks), stack)
            if self.progress:
                from tqdm.auto import tqdm

                results = stack.enter_context(tqdm(results, label, total, leave=False, delay=1))
            yield from results

    def _submit(self, function: Callable, chunks: Iterator, stack: ExitStack) -> Iterator:
        """Keep two chunks under way for each worker."""
        executor = self.executor
        n_workers = cpu_count()
        if executor is None:
            executor = ThreadPoolExecutor(n_workers)
            stack.callback(executor.shutdown, wait=False)
        options = {"pure": False} if _is_dask(executor) else {}
        on_threads = isinstance(executor, ThreadPoolExecutor)
        pending: deque = deque()
        stack.callback(lambda: [future.cancel() for future in pending])
        while True:
            if _is_dask(executor):  # a cluster may grow while we wait
                n_workers = max(1, sum(executor.nthreads().values()))
            else:
                # An Executor does not tell its size. Counted newest first, no worker is seen on two chunks.
                n_workers = max(n_workers, sum(future.running() for future in reversed(pending)))
            for chunk in islice(chunks, max(0, 2 * n_workers - len(pending))):
                pending.append(executor.submit(_call, function, self.parcel, _Parcel(chunk), on_threads, **options))
            if not pending:
                return
            if _is_dask(executor) or pending[0].done():
                yield pending[0].result()
                pending.popleft()
            else:
                wait([pending[0]], RECOUNT_SECONDS)


def _is_dask(executor: Workers) -> TypeGuard["Client"]:
    return hasattr(executor, "scheduler_info")


class _Parcel:
    """A wrapper that keeps Dask from searching the data for tasks."""

    def __init__(self, data: object) -> None:
        self.data = data

    def itself(self) -> "_Parcel":
        return self


def _call(function: Callable, data: _Parcel, chunk: _Parcel, on_threads: bool) -> object:
    token, held = _in_worker.set(True), _held_by_caller.set(on_threads)
    try:
        with one_blas_thread():
            return function(data.data, chunk.data)
    finally:
        _in_worker.reset(token)
        _held_by_caller.reset(held)


_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is the whole process's, so the last holder to leave lifts it."""
    global _holders
    # Only the thread that set the limit can lift it. So a map's threads, which outlast it if it is abandoned, rely
    # on their caller's hold.
    if _held_by_caller.get():
        yield
        return
    with _lock:
        if _holders == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()
