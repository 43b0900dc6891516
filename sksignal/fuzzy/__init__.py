"""The rule learner and its explanations."""

from sksignal.fuzzy._classifier import GeneticNeuroFuzzyClassifier
from sksignal.fuzzy._display import RuleDisplay
from sksignal.fuzzy._explanations import export_rules, rule_shares

__all__ = ["GeneticNeuroFuzzyClassifier", "RuleDisplay", "export_rules", "rule_shares"]
