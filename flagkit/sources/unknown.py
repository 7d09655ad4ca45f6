"""Words the problems about unknown names. Their values, which may be secrets, stay out."""

from __future__ import annotations

from flagkit.base.location import LoadContext, Location
from flagkit.base.text import listing, name_only, quote, shorten
from flagkit.formats.syntax_errors import NO_BREAK_SPACE
from flagkit.model.fields import Binding, Program, fold_flag, fold_key, offered


def refuse_flag(word: str, model: Program, run: LoadContext) -> None:
    stem = name_only(word)
    if run.skips(stem, Location(run)):
        return
    if fold_flag(stem) in model.flags and word[len(stem) : len(stem) + 1] not in ("", "="):
        hint = f"; the flag and its value are one argument here, so write {stem}=VALUE"
    else:
        longs = (flag for flag in offered(model.flags) if flag.startswith("--"))
        hint = run.suggest("--" + fold_flag(stem).lstrip("-"), longs) or "; see --help"
    if not word.startswith("--"):  # the rest of the word may be a value
        stem = "-" + next((c for c in word[1:] if "-" + c not in model.flags), word[1])
    Location(run, "flag", shorten(stem)).fail(f"unknown flag{hint}")


def refuse_argument(word: str, number: int | None, run: LoadContext) -> None:
    if run.skips(word, Location(run)):
        return
    what = "is not a flag" if word else "is empty"
    if word.startswith(("\u2013", "\u2014")):
        what = "begins with a typographic dash, not with --"
    which = f"argument {number}" if number else "a stray argument"
    Location(run).fail(f"{which} {what}; write --flag=value, or remove it")


def report_variable(model: Program, place: Location) -> None:
    severity = place.run.unknown_env or model.unknown_env
    if severity != "ignore":
        hint = place.run.suggest(place.name, offered(model.variables)) or "; no setting reads it"
        (place.fail if severity == "error" else place.warn)(f"unknown variable{hint}")


def refuse_key(key: str, names: dict[str, Binding], place: Location) -> None:
    stem = name_only(key.lstrip())
    shown = "" if place.private else " " + quote(stem)
    place.fail(f"unknown key{shown}{_advice(key, stem, names, place)}")


def _advice(key: str, stem: str, names: dict[str, Binding], place: Location) -> str:
    if "\xa0" in key:
        return f"; it has {NO_BREAK_SPACE}"
    if fold_key(stem) in names:
        return "; it runs on into other text or spaces; check the colon and the space after it"
    if not place.run.suggestions:
        return ""
    here = _spellings(names)
    last = fold_key(key.rpartition(".")[2])
    for name in names.values():
        inner = _spellings({last: name.keys[last]}) if name.keys and last in name.keys else []
        if inner and name.field and name.is_offered:
            return f'; did you mean "{inner[0]}", nested under "{name.field.key}"?'
    listed = f"; the keys here are {listing(here, 'and')}" if 0 < len(here) <= 12 else "; remove it"
    return place.run.suggest(stem, here, '"{}"') or listed


def _spellings(names: dict[str, Binding]) -> list[str]:
    return [
        (name.setting.file_key if name.setting and name.role == "file" else name.field.key) or ""
        for name in names.values()
        if name.field and name.is_offered
    ]
