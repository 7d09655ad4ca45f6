"""Starts `docs`, `diff` and `adopt`, which may have to describe a program without flagkit.

They need the readers and the writer in `adopt/`. Those are slow to import, and `check` does not
need them, so `main.py` imports this module only when one of these commands runs.
"""

from __future__ import annotations

import argparse

from flagkit.tools.adopt.run import run_adopt
from flagkit.tools.diff.run import run_diff
from flagkit.tools.docs import run_docs


def run(args: argparse.Namespace, has_colour: bool) -> int:
    if args.command == "diff":
        return run_diff(
            args.old, args.new, args.allow, args.format, args.timeout, args.kind, has_colour
        )
    if args.command == "adopt":
        return run_adopt(args.target, args.output, args.prog, args.timeout, args.kind, has_colour)
    return run_docs(
        args.target, args.format, args.output, args.under, args.check, args.force, args.timeout
    )
