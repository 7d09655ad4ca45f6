"""Writes what a class does not carry over, as comments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flagkit.tools.adopt.writer.text import comment


def differences_of(described: Mapping[str, Any]) -> list[str]:
    """Return a sentence for each difference of a setting, a section or the program."""
    notes = []
    for difference in described.get("differences", []):
        place = f" in {difference['path']}" if difference.get("path") else ""
        sentence = f"{difference['verdict'].capitalize()}{place}: {difference['text']}"
        notes.append(sentence if sentence.endswith(".") else f"{sentence}.")
    return notes


def comments(notes: list[str], indent: str = "") -> list[str]:
    return [line for note in notes for line in comment(note, indent)]
