"""Adopts a CustomResourceDefinition. It is only data, so it needs no child process.

`files.py` finds the CRD, and `definition.py` and `schemas.py` make a draft for the writer. The
draft has what flagkit can say. To learn what it lacks, `losses.py` compares the old CRD with the
one that the written module gives. So a keyword that no reader knows is never lost in silence.
"""

from __future__ import annotations

from flagkit.base.problems import DeclarationError
from flagkit.resources import crd
from flagkit.tools.adopt.crd.definition import draft_of
from flagkit.tools.adopt.crd.files import parse_definition, read_definition
from flagkit.tools.adopt.crd.losses import losses
from flagkit.tools.adopt.result import Adoption
from flagkit.tools.adopt.writer import write_module
from flagkit.tools.described import describe_source
from flagkit.tools.target import CommandError


def adopt_crd(path: str, kind: str | None) -> Adoption:
    """`kind` chooses among the CRDs in the file."""
    definition = read_definition(path, kind)
    draft = draft_of(definition)
    new = describe_source(write_module(draft), "resource", with_fingerprints=False)
    try:
        written = parse_definition(crd.render(new))
    except DeclarationError as error:
        raise CommandError(f"cannot adopt {path}: {error}") from None

    old = new.copy()
    old["foreign"] = True
    old["differences"] = draft["differences"] = list(losses(definition, written))
    if "status" in [setting["path"] for setting in new["settings"]]:
        old["notices"] = [
            "the status keeps unknown top-level keys, since kopf stores its own there"
        ]
    return Adoption(write_module(draft), new, old)  # This time it has the differences as comments.
