"""Turns the records that our flags left in an argparse namespace into a command line."""

from __future__ import annotations

import argparse
import weakref
from typing import Any

from flagkit.base.location import LoadContext, Location
from flagkit.entrypoint.actions import command_key, key_prefix, path_of
from flagkit.model import Program, fold_flag
from flagkit.sources.argv import CommandLine, FlagUse, Scanner, with_next_argument

# This keeps what was taken out of each living namespace, by the namespace's id, so that the
# namespace can be resolved again.
_taken: dict[int, dict[str, Any]] = {}


def take_recorded(
    program: Program, namespace: argparse.Namespace, context: LoadContext
) -> CommandLine:
    """Return the command line that a namespace has recorded, and leave only the host's values."""
    found = _take_keys(namespace, key_prefix(program))
    scanner = Scanner(program.flags, (), context, allow_positionals=False)
    depth = 0
    while word := found.get(command_key(program, depth)):
        scanner.take_command(word, None)
        depth += 1

    tables = {path_of(table): table for table in program.flags.walk()}
    for records in found.values():
        if not isinstance(records, list):
            continue  # This is the word of a command, or the positional arguments.
        for path, typed, value, may_be_positional in records:
            binding = tables[path].bindings[fold_flag(typed)]
            if may_be_positional and value and binding.role == "removed":
                Location(context, "flag", typed, binding.path).fail(
                    f"removed, and it took the command {value} as its value; leave the flag out"
                )
            elif may_be_positional and binding.role == "removed":
                binding = with_next_argument(binding)
            scanner.line.uses.append(FlagUse(binding, typed, value))
    scanner.line.positionals = list(found.get(key_prefix(program) + "arguments", ()))
    return scanner.finish()


def _take_keys(namespace: argparse.Namespace, prefix: str) -> dict[str, Any]:
    """Move our keys out of the namespace. Return them, with those that were moved before."""
    found = {key: value for key, value in vars(namespace).items() if key.startswith(prefix)}
    if not hasattr(namespace, "__weakref__"):
        return found  # We could not learn when this namespace dies, so the keys stay in it.
    if id(namespace) not in _taken:
        _taken[id(namespace)] = {}
        weakref.finalize(namespace, _taken.pop, id(namespace))
    taken = _taken[id(namespace)]
    for key, value in found.items():
        if isinstance(value, list):
            taken[key] = taken.get(key, []) + value
        else:
            taken[key] = value
        delattr(namespace, key)
    return {key: value for key, value in taken.items() if key.startswith(prefix)}
