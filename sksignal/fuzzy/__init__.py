"""The rule learner and its explanations."""

from sksignal.fuzzy._classifier import GeneticNeuroFuzzyClassifier

__all__ = ["GeneticNeuroFuzzyClassifier"]
