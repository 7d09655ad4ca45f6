"""Compares the types of a setting in two releases."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from flagkit.base.text import listing
from flagkit.diff.changes import BREAKING, CHANGED, COMPATIBLE, NOT_COMPARED, Finding, Verdict, code
from flagkit.formats import YAML_BOOLEANS
from flagkit.formats.numbers import parse_bool, parse_float, parse_int
from flagkit.formats.times import parse_duration
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.kinds.description import GateInfo, TypeInfo, choice_values
from flagkit.model import fold_key
from flagkit.render.info import SettingInfo
from flagkit.values.addresses import HostPort, Url
from flagkit.values.gates import GROUPS
from flagkit.values.percent import IntOrPercent
from flagkit.values.quantity import Quantity

# For each trait that a description may have: what it means to gain it, and to lose it.
Traits = dict[str, tuple[tuple[Verdict, str], tuple[Verdict, str]]]
_TYPE_TRAITS: Traits = {
    "exists": ((BREAKING, "the path must now exist"), (COMPATIBLE, "the path need not exist now")),
    "unsplit": (
        (CHANGED, "was split at commas, and now is not"),
        (CHANGED, "was not split at commas, and now is"),
    ),
    "unique": (
        (CHANGED, "was a list, and is now a set, which drops repeats"),
        (CHANGED, "was a set, and is now a list, which keeps repeats"),
    ),
}

_AMOUNTS: dict[str, Callable[[str], Any]] = {
    "duration": lambda text: parse_duration(timedelta, text),
    "quantity": Quantity.parse,
    "percent": IntOrPercent.parse,
}

_READERS: dict[str, Callable[[str], Any]] = {
    "int": parse_int,
    "float": parse_float,
    "decimal": parse_float,
    "bool": parse_bool,
    "duration": _AMOUNTS["duration"],
    "quantity": Quantity.parse,
    "int or percent": IntOrPercent.parse,
    "host:port": HostPort.parse,
    "url": Url.parse,
}

# For each constraint, the old ones that can make it certain. Each has a test of the old limit
# against the new one.
_IMPLIED_BY: dict[str, dict[str, Callable[[Any, Any], bool]]] = {
    "min": {"min": lambda old, new: old >= new, "above": lambda old, new: old >= new},
    "above": {"min": lambda old, new: old > new, "above": lambda old, new: old >= new},
    "max": {"max": lambda old, new: old <= new, "below": lambda old, new: old <= new},
    "below": {"max": lambda old, new: old < new, "below": lambda old, new: old <= new},
    "multiple_of": {"multiple_of": lambda old, new: old % new == 0},
    "min_length": {"min_length": lambda old, new: old >= new},
    "max_length": {"max_length": lambda old, new: old <= new},
    "pattern": {},
}


def changed_traits(traits: Traits, old: Any, new: Any) -> list[tuple[Verdict, str]]:
    differing = (name for name in traits if bool(old.get(name)) != bool(new.get(name)))
    return [traits[name][bool(old.get(name))] for name in differing]


class TypeComparison:
    """`objects` has each pair of objects in the types, by its path. Those are compared later."""

    def __init__(self, old: SettingInfo | None, new: SettingInfo | None) -> None:
        self.findings: list[Finding] = []
        self.objects: list[tuple[str, str, str]] = []
        self._inner = ""  # The path of the part that is being compared.
        if old and new:
            self._compare(old["type"], new["type"], "")

    def _say(self, verdict: Verdict, text: str, more: str = "") -> None:
        self.findings.append(Finding(verdict, text, self._inner + more))

    def _compare(self, old: TypeInfo, new: TypeInfo, inner: str) -> None:
        self._inner = inner
        if old.get("optional") and not new.get("optional"):
            self._say(BREAKING, "could be None, and now cannot")
        elif inner and new.get("optional") and not old.get("optional"):
            self._say(COMPATIBLE, "may now be None")

        if {old["form"], new["form"]} <= {"single", "union"}:
            return self._members(old, new)
        if old["form"] != new["form"] or (
            old["form"] == "tuple" and len(old["items"]) != len(new["items"])
        ):
            return self._other_type(old, new)
        self._traits_and_constraints(old, new)
        if old["form"] == "gates":
            self._gates(old["gates"], new["gates"])
        elif old["form"] == "object":
            self.objects.append((inner, old["object"], new["object"]))
        elif old["form"] == "tagged":
            self._tagged(old, new)
        elif old["form"] != "any":
            places = {"list": ["[]"], "map": ["[key]", "[]"]}.get(old["form"])
            for at, items in enumerate(zip(old["items"], new["items"], strict=True)):
                self._compare(*items, inner + (places[at] if places else f"[{at}]"))

    def _other_type(self, old: TypeInfo, new: TypeInfo) -> None:
        what = f"was {code(old['name'])}, and is now {code(new['name'])}"
        is_single = old["form"] in ("single", "union") and "table" not in old
        takes_all = new["form"] == "any" or (
            is_single and new["name"] in ("string", f"list of {old['name']}")
        )
        if (old["name"], new["name"]) == ("int", "float"):
            self._say(CHANGED, f"{what}, which rounds large integers and does not read 0x10")
        elif takes_all and "constraints" not in new:
            self._say(CHANGED, f"{what}, which reads the same text as another value")
        else:
            self._say(BREAKING, what)

    # Single values, and unions of them

    def _members(self, old: TypeInfo, new: TypeInfo) -> None:
        """A single value is compared as a union of one. All choices count as one member."""
        olds, news = (
            {"choice" if "choices" in m else m["name"]: m for m in info.get("items", [info])}
            for info in (old, new)
        )
        if olds.keys() - news.keys():
            return self._other_type(old, new)
        for name in olds:
            self._traits_and_constraints(olds[name], news[name])
        if any(member.get("own_parser") for member in olds.values()):
            self._say(NOT_COMPARED, "the program's own code that reads it")

        others = [news[name] for name in olds if name != "choice"]
        self._choices(_choices_of(old), _choices_of(new), others, bool(old.get("optional")))
        self._enum_members(
            *(
                {w: m for i in info.get("items", [info]) for w, m in i.get("members", {}).items()}
                for info in (old, new)
            )
        )
        order = list(news)
        for name in (name for name in order if name not in olds and name != "choice"):
            # It must not take what a later member, or null, took before.
            is_last = not olds.keys() & set(order[order.index(name) :])
            is_clear = (
                is_last and not _may_read(news[name], "null") and not news[name].get("can_be_empty")
            )
            text = f"was {code(old['name'])}, and is now {code(new['name'])}"
            if is_clear:
                self._say(COMPATIBLE, text)
            else:
                self._say(CHANGED, f"{text}, which may read the same text as another value")

    def _choices(
        self, old: list[Any], new: list[Any], others: list[TypeInfo], optional: bool
    ) -> None:
        """`others` are the old members that are not choices. Choices are tried before them."""
        before, after = ({repr(v): data_as_text(v) for v in values} for values in (old, new))
        gone = [word for value, word in before.items() if value not in after]
        added = [word for value, word in after.items() if value not in before]
        folded_before, folded_after = ({w.lower() for w in c.values()} for c in (before, after))
        if lost := [word for word in gone if word.lower() not in folded_after]:
            self._say(BREAKING, f"no longer accepts {listing(map(code, lost))}")
        if optional:
            folded_before.add("null")
        # Helm turns `on` into `true`, so that is read as `on` where it is not a choice itself.
        for meant in (True, False):
            words = {word for word, value in YAML_BOOLEANS.items() if value is meant}
            if words & folded_before:
                folded_before |= words
        taken = [
            w for w in added if w.lower() in folded_before or any(_may_read(m, w) for m in others)
        ]
        if taken:
            self._say(
                CHANGED, f"now reads {listing(map(code, taken), 'and')} as a choice of its own"
            )
        elif len(lost) < len(gone):
            self._say(CHANGED, f"the choice {listing(map(code, gone), 'and')} is now another value")
        if fresh := [word for word in added if word not in taken]:
            self._say(COMPATIBLE, f"now accepts {listing(map(code, fresh), 'and')} too")

    def _enum_members(self, old: dict[str, list[Any]], new: dict[str, list[Any]]) -> None:
        """A member may get a new name. It must not get a new number, or another's name."""
        old_names = [member[:1] for member in old.values()]
        for word, before in old.items():
            after = new.get(word, before)
            if before != after and (before[1:] != after[1:] or after[:1] in old_names):
                first, second = (
                    " = ".join(str(p) for p in m if p is not None) for m in (before, after)
                )
                self._say(CHANGED, f"{code(word)} gave {code(first)}, and now gives {code(second)}")

    def _traits_and_constraints(self, old: TypeInfo, new: TypeInfo) -> None:
        for verdict, text in changed_traits(_TYPE_TRAITS, old, new):
            self._say(verdict, text)
        if old.get("can_be_empty") and not new.get("can_be_empty"):
            self._say(BREAKING, "could be empty, and now cannot")
        elif new.get("can_be_empty") and not old.get("can_be_empty"):
            self._say(CHANGED if old.get("optional") else COMPATIBLE, "empty text is now a value")
        if old.get("unit") != new.get("unit"):
            before, after = (
                f"in {code(i['unit'])}" if "unit" in i else "refused" for i in (old, new)
            )
            verdict = CHANGED if "unit" in new else BREAKING
            self._say(
                verdict if "unit" in old else COMPATIBLE,
                f"a plain number was {before}, and is now {after}",
            )

        limits, new_limits = old.get("constraints", {}), new.get("constraints", {})
        if limits != new_limits:
            is_looser = all(_is_implied(old, name, limit) for name, limit in new_limits.items())
            text = f"was {_limits_text(limits)}, and is now {_limits_text(new_limits)}"
            self._say(COMPATIBLE if is_looser else BREAKING, text)

    # Gates and tagged unions

    def _gates(self, old: list[GateInfo], new: list[GateInfo]) -> None:
        now = {gate["name"]: gate for gate in new}
        for gate in old:
            name = f".{gate['name']}"
            if after := now.pop(gate["name"], None):
                for verdict, text in _gate_changes(gate, after):
                    self._say(verdict, text, name)
            else:
                self._say(BREAKING, "the gate is no longer accepted", name)
        for gate in now.values():
            default = code(data_as_text(gate["default"]))
            self._say(
                COMPATIBLE,
                f"added, as {gate['stage']}, with the default {default}",
                f".{gate['name']}",
            )

    def _tagged(self, old: TypeInfo, new: TypeInfo) -> None:
        if fold_key(old["tag"]) != fold_key(new["tag"]):
            return self._say(
                BREAKING, f"was chosen by {code(old['tag'])}, and is now by {code(new['tag'])}"
            )
        before, after = members_by_tag(old), members_by_tag(new)
        for tag, member in before.items():
            if tag in after:
                self.objects.append(
                    (f"{self._inner}[{tag}]", member["object"], after[tag]["object"])
                )
            else:
                self._say(BREAKING, f"no longer accepts the {old['tag']} {code(tag)}")
        for tag in (tag for tag in after if tag not in before):
            self._say(COMPATIBLE, f"now accepts the {new['tag']} {code(tag)} too")
        return None


def members_by_tag(info: TypeInfo) -> dict[str, TypeInfo]:
    members = zip(info["items"], info["tags"], strict=True)
    return {data_as_text(tag): member for member, tags in members for tag in tags}


def _choices_of(info: TypeInfo) -> list[Any]:
    """Return the choices of a type, or those of all the members of a union."""
    members = (member for member in info.get("items", [info]) if "choices" in member)
    return [value for member in members for value in choice_values(member)]


def _may_read(member: TypeInfo, text: str) -> bool:
    """Say whether a member might read the text. Only one that is known to refuse it does not."""
    if member.get("own_parser") or member["name"] not in _READERS:
        return True
    try:
        _READERS[member["name"]](text.strip())
    except ValueError:
        return "unit" in member and not text.isalpha()
    return True


def _is_implied(old: TypeInfo, name: str, limit: Any) -> bool:
    """Say whether every value that met the old constraints meets this one."""
    limits = old.get("constraints", {})
    if limits.get(name) == limit or (name, limit) == ("min_length", 0):
        return True
    if old.get("measure") == "percent" and name == "min" and limit in (0, "0%"):
        return True
    for other, implies in _IMPLIED_BY[name].items():
        try:
            if other in limits and implies(_amount(old, limits[other]), _amount(old, limit)):
                return True
        except (ValueError, TypeError, ArithmeticError):
            continue  # These limits cannot be ordered here.
    return False


def same_amount(info: TypeInfo, first: Any, second: Any) -> bool:
    """Say whether two texts are the same quantity or duration, as 1Gi and 1073741824 are."""
    try:
        return "measure" in info and bool(_amount(info, first) == _amount(info, second))
    except ValueError:
        return False


def _amount(info: TypeInfo, limit: Any) -> Any:
    return _AMOUNTS.get(info.get("measure", ""), Decimal)(str(limit))


def _limits_text(limits: dict[str, Any]) -> str:
    def phrase(name: str) -> str:
        text = CONSTRAINTS[name].phrase.format(code(data_as_text(limits[name])))
        text = text.replace("matches", "to match", 1)
        return f"{text} long" if name.endswith("length") else text

    return " and ".join(map(phrase, limits)) or "unlimited"


def _gate_changes(old: GateInfo, new: GateInfo) -> list[tuple[Verdict, str]]:
    changes: list[tuple[Verdict, str]] = []
    before, after = (code(data_as_text(gate["default"])) for gate in (old, new))
    if new["locked"] and not (old["locked"] and before == after):
        changes.append((BREAKING, f"is now locked to {after}"))
    if before != after:
        changes.append((CHANGED, f"its default was {before}, and is now {after}"))
    if old["locked"] and not new["locked"]:
        changes.append((COMPATIBLE, "is no longer locked"))
    if old["stage"] != new["stage"]:
        changes.append((COMPATIBLE, f"was {old['stage']}, and is now {new['stage']}"))
    for group, stage in GROUPS.items():
        was_in, is_in = (gate["stage"] == stage and not gate["locked"] for gate in (old, new))
        if was_in != is_in and not new["locked"]:
            changes.append((CHANGED, f"{code(group)} {'now' if is_in else 'no longer'} sets it"))
    return changes
