"""The model of the V-belt paper, by Marichal and colleagues."""

from sksignal.features import FFTBandMean
from sksignal.fuzzy import GeneticNeuroFuzzyClassifier
from sksignal.pipeline import SignalPipeline, make_pipeline
from sksignal.utils import Seed


def v_belt_rules(*, random_state: Seed = None) -> SignalPipeline:
    """Return the V-belt paper's fuzzy rules on the means of FFT bands.

    Each recording is padded to 2^19 samples, and every 1000 FFT bins are averaged. A
    10 x 10 Kohonen map proposes 100 rules, and a genetic algorithm prunes them.

    Parameters
    ----------
    random_state : int, RandomState instance or None, default=None
        Seed of the map and the genetic algorithm.

    Returns
    -------
    SignalPipeline

    Examples
    --------
    >>> from sksignal import papers
    >>> from sksignal.datasets import make_v_belt
    >>> belts = make_v_belt((1, 1, 1), random_state=0)
    >>> model = papers.v_belt_rules(random_state=0).fit(belts.data, belts.target)
    >>> model[-1].n_features_in_
    789
    """
    return make_pipeline(
        FFTBandMean(band_bins=1000, n_fft=2**19),
        GeneticNeuroFuzzyClassifier(
            (10, 10), refine=False, max_rules=None, random_state=random_state
        ),
    )
