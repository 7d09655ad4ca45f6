"""The renamed and removed settings, as the Markdown reference and the man page list them."""

from __future__ import annotations

from flagkit.model.fields import Program


def renamed(model: Program) -> list[tuple[str, list[str], str]]:
    """Each old path, its old flags and variables, and its path today."""
    hidden = {field.path for field in model.root.walk() if field.hidden}
    rows: dict[str, tuple[list[str], str]] = {old: ([], new) for old, new in model.renamed.items()}
    for spelling, name in (*model.flags.items(), *model.variables.items()):
        if name.old and name.field and name.role in ("value", "file"):
            rows.setdefault(name.old, ([], name.field.path))[0].append(spelling)
    return [(old, names, new) for old, (names, new) in rows.items() if new not in hidden]


def removed(model: Program) -> list[tuple[str, list[str], str]]:
    """Each old path, its old flag and variable, and the reason."""
    spellings: dict[str | None, list[str]] = {}
    for stem, name in (*model.old_flag_stems.items(), *model.old_variable_stems.items()):
        if name and not (stem.startswith("--no-") and "--" + stem[5:] in model.old_flag_stems):
            spellings.setdefault(name.old, []).append(stem)
    return [(old, spellings.get(old, []), reason) for old, reason in model.removed.items()]
