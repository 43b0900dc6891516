"""The rule learner and its explanations."""

from sksignal.fuzzy._classifier import GeneticNeuroFuzzyClassifier
from sksignal.fuzzy._display import RuleDisplay
from sksignal.fuzzy._explanations import explain, export_rules

__all__ = ["GeneticNeuroFuzzyClassifier", "RuleDisplay", "explain", "export_rules"]
