"""A feature's column name, and a change in it, in plain words."""

import re
from math import exp

NUMBER = r"\d[\d.]*(?:e[+-]\d+)?"
RANGE = rf"({NUMBER})-({NUMBER})"
# The end of a name, and its words. The first that fits counts.
WORDS = {
    rf"(?:log_)?fft_{RANGE}Hz": "level from {} to {} Hz",
    r"(?:log_)?fft_band(\d+)": "level in frequency band {}",
    rf"floor_{RANGE}(Hz|)": "relative noise power from {} to {} {}",
    rf"tonality_{RANGE}(Hz|)": "tonality from {} to {} {}",
    rf"log_kurtosis_{RANGE}(Hz|)": "spectral kurtosis from {} to {} {}",
    rf"log_mean_abs_{RANGE}(Hz|)": "steadiness of the envelope from {} to {} {}",
    r"share_envelope_order_(.+)": "share of the envelope's lines {}",
    r"(?:log_)?(?:relative_)?envelope_order_(.+)": "envelope level {}",
    r"(?:log_)?(?:relative_|share_)?order_(.+)": "level {}",
    rf"spectrum_{RANGE}_.+": "spectrum in FFT bins {} to {}",
    rf"signal_{RANGE}_std": "standard deviation in samples {} to {}",
    rf"signal_{RANGE}_q\d+_less_mean": "shape of the signal in samples {} to {}",
    rf"(signal|slope|curvature)_{RANGE}_.+": "{} in samples {} to {}",
    r"filter(\d+)_spacing\d+_above\d+": "share of matches with waveform pattern {}",
    r"mean_error_from_past": "offset from what the last samples predict",
    r"mean_error_from_others": "offset from what the other channels predict",
    r"log_std_error_from_past": "error of the prediction from the last samples",
    r"log_std_error_from_others": "error of the prediction from the other channels",
    r"log_std_of_difference_from_(.+)": "standard deviation of the difference from {}",
    r"log_std_over_next": "level relative to the next channel",
    r"correlation_with_next": "correlation with the next channel",
    r"slope_correlation_with_(.+)": "correlation of the slope with that of {}",
    r"correlation_with_(.+)": "correlation with {}",
    r"log_mean_abs_over_std": "ratio of mean deviation to standard deviation",
    r"log_slope_std": "standard deviation of the slope",
    r"rise": "rise over the window",
    r"log_std": "standard deviation",
    r"log_crest_up": "upward crest factor",
    r"log_crest_down": "downward crest factor",
    r"log_mobility": "mean frequency",
    r"log_flatness": "spectral flatness",
    r"log_modulation": "amplitude modulation",
    r"(?:log_)?(mean|skewness|kurtosis)": "{}",
}
LOGARITHMS = ("log_", "floor_", "tonality_")
FAULT_ORDERS = {
    "outer": "the outer-race frequency (BPFO)",
    "inner": "the inner-race frequency (BPFI)",
    "ball": "the ball frequency (twice BSF)",
    "cage": "the cage frequency (FTF)",
}


def in_words(name: str, rpm: float | None = None) -> str:
    """Describe a column, as "housing: level from 100 to 200 Hz".

    ``name`` may start with its family and two underscores. With ``rpm``, orders are
    also given in Hz. A name that is not one of ours is returned as it is.
    """
    channel, words, _ = _parse(name, rpm)
    return f"{channel}: {words}" if channel else words


def change_in_words(name: str, change: float, rpm: float | None = None) -> str:
    """Describe a column that lies ``change`` above a reference: "... is up by 2"."""
    direction = "up" if change > 0 else "down"
    if not _parse(name, rpm)[2]:
        size = f"by {abs(change):.3g}"
    elif abs(change) < 0.6:
        size = f"by {100 * abs(exp(change) - 1):.2g} %"
    else:
        size = f"by a factor of {exp(min(abs(change), 700)):.3g}"
    return f"{in_words(name, rpm)} is {direction} {size}"


def _parse(name: str, rpm: float | None) -> tuple[str, str, bool]:
    """Return the channel, the feature in words, and whether it is a logarithm."""
    family, *_, column = name.split("__") if "__" in name else ("", name)
    for pattern, words in WORDS.items():
        if not (found := re.fullmatch(rf"(.+?)_({pattern})", column)):
            continue
        channel, feature, *values = found.groups()
        if "order_" in pattern:
            values = [_orders(values[0], rpm)]
        elif family == "envelope":
            channel, words = channel.removesuffix("_envelope"), f"envelope {words}"
        if "Hz|" in pattern:
            values[-1] = values[-1] or "cycles per sample"
        return channel, words.format(*values), feature.startswith(LOGARITHMS)
    return "", column, False


def _orders(text: str, rpm: float | None) -> str:
    if not re.fullmatch(rf"{NUMBER}(-{NUMBER})?", text):
        return f"at {FAULT_ORDERS.get(text, f'the order {text}')}"
    orders = re.findall(NUMBER, text)
    words = f"{'from' if orders[1:] else 'at'} {' to '.join(orders)} times shaft speed"
    if not rpm:
        return words
    return f"{words} ({' to '.join(f'{float(x) * rpm / 60:.4g}' for x in orders)} Hz)"
