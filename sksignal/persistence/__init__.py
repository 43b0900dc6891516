"""Saving, loading and migrating models."""

from sksignal.persistence._models import load_model, save_model

__all__ = ["load_model", "save_model"]
