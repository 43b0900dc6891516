"""Models that choose their own window and features."""

from sksignal.automatic._family_ensemble import FamilyEnsembleClassifier
from sksignal.automatic._signal_classifier import SignalClassifier

__all__ = ["FamilyEnsembleClassifier", "SignalClassifier"]
