"""The physical quantity behind a column of a feature transformer."""

import re
from typing import NamedTuple

from sksignal.core import FeatureTransformer

# The power of the channel's unit that a feature has. Other features get no unit.
POWERS = {
    r"mean|mean_abs|root_amplitude|max|min|peak|peak_to_peak": "",
    r"([ad]\d+_)?(rms|std)|fft_.+|(envelope_)?order_.+": "",
    r"variance|[ad]\d+_energy": "²",
    r"moment3": "³",
    r"moment4": "⁴",
}


class Quantity(NamedTuple):
    """A feature's name without its channel, whether it is a logarithm, and its unit."""

    feature: str = ""
    is_log: bool = False
    unit: str = ""

    def rename(self, name: str) -> str:
        """Return the column's name for values whose logarithm has been undone."""
        if not self.is_log or not name.endswith(self.feature):
            return name
        return name.removesuffix(self.feature) + self.feature.replace("log_", "", 1)


def quantities(step: FeatureTransformer) -> list[Quantity]:
    """Return the quantity of each column of a fitted transformer."""
    channels = step._channel_labels()
    units = dict(zip(channels, step.units_in_ or [], strict=False))
    longest_first = sorted(channels, key=len, reverse=True)
    found = []
    for name in step.get_feature_names_out():
        channel = next((c for c in longest_first if name.startswith(f"{c}_")), "")
        found.append(_quantity(name.removeprefix(f"{channel}_"), units.get(channel)))
    return found


def _quantity(feature: str, unit: str | None) -> Quantity:
    plain, n_logs = re.subn(r"^([ad]\d+_)?log_", r"\1", feature)
    power = next((p for name, p in POWERS.items() if re.fullmatch(name, plain)), None)
    if not unit or power is None:
        return Quantity(feature, bool(n_logs))
    unit = f"({unit})" if power and not unit.isalpha() else unit
    return Quantity(feature, bool(n_logs), unit + power)
