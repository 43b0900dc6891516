"""What sksignal leaves behind in the process and on disk."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import sksignal
from sksignal.exceptions import DataWarning
from sksignal.utils import kernel, one_blas_thread

HEADER = "from sksignal.utils import kernel\n"


def test_a_cached_kernel_notices_a_change_in_another_file(tmp_path):
    caller = "from callee import one\n@kernel\ndef two():\n    return 2 * one()\n"
    (tmp_path / "caller.py").write_text(HEADER + caller)
    program = (
        f"import sys; sys.path[:0] = [{str(tmp_path)!r}]; from caller import two\n"
    )
    program += "print(two(), sum(two.stats.cache_hits.values()))"

    def run(value):
        callee = f"@kernel\ndef one():\n    return {value}\n"
        (tmp_path / "callee.py").write_text(HEADER + callee)
        return subprocess.check_output([sys.executable, "-B", "-c", program]).split()

    assert [run(1), run(1), run(5)] == [[b"2", b"0"], [b"2", b"1"], [b"10", b"0"]]


def test_a_cache_that_cannot_be_written_is_no_error(monkeypatch):
    def full_disk(*args):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", full_disk)
    assert kernel(lambda x: x + 1)(1) == 2


def test_overlapping_fits_give_the_blas_threads_back():
    def counts():
        return {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"}

    entered, release = Event(), Event()

    def later_fit():
        with one_blas_thread():
            entered.set()
            release.wait()

    with one_blas_thread():  # loads every BLAS
        pass
    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        with one_blas_thread():
            later = pool.submit(later_fit)
            entered.wait()
            during = counts()
        release.set()
        later.result()
        assert (during, counts()) == ({1}, {2})


def test_a_warning_has_a_class_and_points_to_the_callers_line():
    step = sksignal.ConditionNormalizer(sksignal.TimeStatsFeatures())
    with pytest.warns(DataWarning, match="no conditions") as caught:
        sksignal.make_pipeline(sksignal.SlidingWindow(2), step).fit([[1, 2, 3, 4]])
    assert caught[0].filename == __file__
