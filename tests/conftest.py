import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real measurements, which is not part of the repository."""
    if "SKSIGNAL_DATA" not in os.environ:
        pytest.skip("needs real data: set SKSIGNAL_DATA to its folder")
    return Path(os.environ["SKSIGNAL_DATA"])
