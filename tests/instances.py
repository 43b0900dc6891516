"""Parameters that make an estimator small enough for the common suite."""

SMALL_PARAMETERS = {
    "SlidingWindow": {"length": 2},
}
