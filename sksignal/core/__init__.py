"""Containers and base classes that every other folder builds on."""

from sksignal.core._parallel import kernel, thread_count, thread_map
from sksignal.core._recording import Deferred, Recording

__all__ = ["Deferred", "Recording", "kernel", "thread_count", "thread_map"]
