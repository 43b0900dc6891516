"""Our own threads, and those of the linear algebra libraries."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """Return ``NUMBA_NUM_THREADS``, which joblib caps in its workers."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Apply ``function`` to the items on all cores, and keep their order."""
    items = list(items)
    n_threads = min(thread_count(), len(items))
    if n_threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))


class _BlasLimit:
    """The limit is the whole process's, so the last thread to leave must lift it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.holders = 0
        self.limiter: Any = None

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self.lock:
            if not self.holders:
                self.limiter = _thread_pools().limit(limits=1, user_api="blas")
            self.holders += 1
        try:
            yield
        finally:
            with self.lock:
                self.holders -= 1
                if not self.holders:
                    self.limiter.restore_original_limits()


_BLAS_LIMIT = _BlasLimit()
if hasattr(os, "register_at_fork"):  # another thread may hold the lock during a fork
    os.register_at_fork(after_in_child=lambda: setattr(_BLAS_LIMIT, "lock", Lock()))


def one_blas_thread() -> Any:
    """Keep linear algebra to one thread, for code that alternates NumPy and SciPy.

    Each brings a BLAS of its own, whose idle threads spin and starve the other's.
    """
    return _BLAS_LIMIT.hold()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (a controller sees only what is loaded by then)

    return ThreadpoolController()
