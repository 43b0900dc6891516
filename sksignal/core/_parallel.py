"""Compiled loops, and the threads that run them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile a loop on first use. Use as ``@kernel`` or ``@kernel(fastmath=...)``.

    Kernels release the GIL and run under our own threads: numba's ``parallel=True``
    may abort when it is called from two threads at once.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # no folder is writable: compile in every process
        compiled.enable_caching()
    return compiled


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


def one_blas_thread() -> AbstractContextManager:
    """Keep linear algebra to one thread, for code that alternates NumPy and SciPy.

    Each brings a BLAS of its own, whose idle threads spin and starve the other's.
    """
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
