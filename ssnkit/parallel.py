"""The one place where work runs in parallel: on threads, or on a Dask cluster."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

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
_in_worker = ContextVar("in_worker", default=False)  # a block that has blocks of its own runs them in turn


def cpu_count() -> int:
    """Count the CPUs that affinity, cgroup quota and batch scheduler leave to this process."""
    import joblib

    grants = [int(value) for name in CPU_GRANTS if (value := os.environ.get(name, "")).isdigit()]
    return max(1, min([joblib.cpu_count(), *grants]))


def slices(length: int, size: float) -> list[slice]:
    """Cut range(length) into blocks. Sizes never depend on the number of workers, so results do not either."""
    step = max(1, int(size))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class Runner:
    """Runs `function(data, block)` for many blocks. The data travel to each worker once, however many passes follow.

    `executor` is a `concurrent.futures.Executor` or a `distributed.Client`; by default, a thread per CPU.
    """

    def __init__(self, data: Any, *, executor: Any = None, progress: bool = False) -> None:
        self.executor, self.progress = executor, progress
        self.on_dask = hasattr(executor, "scheduler_info")
        self.parcel = _Parcel(data)
        if self.on_dask:
            # Unlike scattered data, a task's result is made again when the workers that held it die.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.parcel = executor.submit(_Parcel.itself, self.parcel, pure=False)

    def map(self, function: Callable, blocks: Iterable, label: str, *, total: int | None = None) -> Iterator:
        """Yield the results in the order of the blocks, with only a few under way at a time."""
        total = len(blocks) if total is None else total  # type: ignore[arg-type]
        with one_blas_thread(), ExitStack() as stack:
            if self.executor is None and (total <= 1 or _in_worker.get()):
                results: Iterator = (function(self.parcel.data, block) for block in blocks)
            else:
                results = self._submit(function, iter(blocks), stack)
            if self.progress:
                from tqdm.auto import tqdm

                results = stack.enter_context(tqdm(results, label, total, leave=False, delay=1))
            yield from results

    def _submit(self, function: Callable, blocks: Iterator, stack: ExitStack) -> Iterator:
        executor = self.executor
        if executor is None:
            executor = ThreadPoolExecutor(cpu_count())
            stack.callback(executor.shutdown, wait=False)
        options = {"pure": False} if self.on_dask else {}
        pending: deque = deque()
        stack.callback(lambda: [future.cancel() for future in pending])
        window = 0
        while True:
            if not pending or self.on_dask:  # a cluster may grow while we wait
                window = 2 * max(1, sum(executor.nthreads().values())) if self.on_dask else 2 * _threads(executor)
            for block in islice(blocks, max(0, window - len(pending))):
                pending.append(executor.submit(_call, function, self.parcel, _Parcel(block), **options))
            if not pending:
                return
            result = pending[0].result()
            pending.popleft()
            yield result


class _Parcel:
    """A wrapper that keeps Dask from searching the data for tasks."""

    def __init__(self, data: Any) -> None:
        self.data = data

    def itself(self) -> "_Parcel":
        return self


def _call(function: Callable, data: _Parcel, block: _Parcel) -> Any:
    token = _in_worker.set(True)
    try:
        with one_blas_thread():
            return function(data.data, block.data)
    finally:
        _in_worker.reset(token)


def _threads(executor: Any) -> int:
    return getattr(executor, "_max_workers", None) or cpu_count()


_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is the whole process's, so the last holder to leave lifts it."""
    global _holders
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
