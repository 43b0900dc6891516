"""Sampling rates as headers and variables state them."""

import re

from sksignal.io._cells import NUMBER, split_unit

SECONDS = {
    spelling: seconds
    for seconds, spellings in [
        (1.0, "s sec secs second seconds"),
        (1e-3, "ms msec millis millisecond milliseconds"),
        (1e-6, "us \u03bcs usec micros microsecond microseconds"),
        (1e-9, "ns nsec nanosecond nanoseconds"),
        (60.0, "min minute minutes"),
        (3600.0, "h hour hours"),
    ]
    for spelling in spellings.split()
}
HERTZ = {
    prefix + unit: factor
    for prefix, factor in [("", 1.0), ("k", 1e3), ("m", 1e6), ("g", 1e9)]
    for unit in ("hz", "s/s", "sa/s", "sps", "samples/s")
}
_RATE = r"sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)(?:_hz)?|s?fs|sr|srate|sfreq"
_STEP = r"(?:sampl(?:e|ing)|time)[ _]?(?:interval|period|step)|delta[ _]?t|dt|t?interval|increment"
_SETTING = re.compile(
    rf"(?:^|[\t#;,] ?)\W*(?P<key>{_RATE}|{_STEP}) ?(?P<bracket>[(\[][^)\]]*[)\]])?[ :=\t]+"
    r"(?P<value>[\d.,]*\d(?:e[-+]?\d+)?)(?P<more>(?:\t\d[^\t]*)*)[ \t]*(?P<unit>[^\s,;]*)",
    re.I,
)


def round_rate(step: float, tolerance: float = 5e-6) -> float:
    """Return the rate of a rounded step: 65536 Hz, not 65535.96, for 1.52588e-5 s."""
    step = float(step)
    for digits in range(12):
        rate = float(f"{1 / step:.{digits}e}")
        if abs(rate * step - 1) <= tolerance:
            return rate
        if abs((short := float(f"{step:.{digits}e}")) / step - 1) <= 1e-10:
            return 1 / short
    return 1 / step


def named_rate(name: str, value: float, unit: str = "") -> float | None:
    """Return the rate that a setting such as ``fs`` or ``dt`` gives, if it is one."""
    key, bracket = split_unit(name)
    unit = bracket or unit.casefold()
    if not 0 < value < float("inf"):
        return None
    if re.fullmatch(_RATE, key) and (not unit or unit in HERTZ):
        return value * HERTZ.get(unit, 1.0)
    if re.fullmatch(_STEP, key) and (not unit or unit in SECONDS):
        return round_rate(value * SECONDS.get(unit, 1.0))
    return None


def header_rate(header: list[list[str]]) -> float | None:
    """Return the rate that the rows above a table state, beside a name or below it."""
    lines = ["\t".join(row) for row in header]
    if len(header) > 1:
        lines += [f"{name}\t{value}" for name, value in zip(*header[-2:], strict=False)]
    rates = set()
    for match in filter(None, map(_SETTING.search, lines)):
        text = match["value"]
        # A number that reads two ways, or goes on in the next cell, states nothing.
        if set(match["more"].split()) - {text} or re.fullmatch(
            r"[1-9]\d?\d?,\d{3}", text
        ):
            continue
        unit = match["unit"].casefold()
        if match["unit"][-1:] in (":", "="):
            unit = ""
        is_hertz = unit == "hz" or "hz" in (match["bracket"] or "").lower()
        if is_hertz and re.fullmatch(r"[1-9]\d?\d?\.\d00", text) and "k" not in unit:
            continue
        if NUMBER["."].fullmatch(text := text.replace(",", ".")):
            rates.add(
                named_rate(match["key"] + (match["bracket"] or ""), float(text), unit)
            )
    rates.discard(None)
    return max(rates) if rates and max(rates) < 1.001 * min(rates) else None
