"""Pickles that version 0.1.0 wrote look for these classes in this module."""

from flagkit.base.problems import ConfigError, DeclarationError, Origin, Problem

__all__ = ["ConfigError", "DeclarationError", "Origin", "Problem"]
