"""Compares the types of a setting in two releases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from flagkit.base.text import listing
from flagkit.describe.info import GroupInfo, ObjectInfo, SettingInfo
from flagkit.describe.type_info import TypeInfo, choice_values, identity_of
from flagkit.formats import YAML_BOOLEANS
from flagkit.formats.numbers import parse_bool, parse_float, parse_int
from flagkit.formats.times import parse_duration
from flagkit.kinds import data_as_text
from flagkit.kinds.constraints import CONSTRAINTS
from flagkit.model import fold_key
from flagkit.tools.diff.changes import (
    BREAKING,
    CHANGED,
    COMPATIBLE,
    NOT_COMPARED,
    Finding,
    Verdict,
    code,
)
from flagkit.tools.diff.gates import gate_changes
from flagkit.tools.diff.leftovers import unjudged
from flagkit.values.addresses import HostPort, Url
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

# The keys of a type that the comparison judges. Those in the last row follow from the others.
_JUDGED_KEYS = {
    *("form", "identity", "optional", "items", "object", "tag", "tags", "gates", "old_gates"),
    *(*_TYPE_TRAITS, "can_be_empty", "unit", "constraints", "choices", "members"),
    *("name", "schema", "table", "is_path", "measure", "own_parser"),
}
# The rules above see a union through its members, so they judge only these keys of its own.
_JUDGED_UNION_KEYS = ("form", "name", "items", "optional", "can_be_empty")

_AMOUNTS: dict[str, Callable[[str], Any]] = {
    "duration": lambda text: parse_duration(timedelta, text),
    "quantity": Quantity.parse,
    "percent": IntOrPercent.parse,
}

_READERS: dict[str, Callable[[str], Any]] = {
    "int": parse_int,
    "float": parse_float,
    "Decimal": parse_float,
    "bool": parse_bool,
    "timedelta": _AMOUNTS["duration"],
    "Quantity": Quantity.parse,
    "IntOrPercent": IntOrPercent.parse,
    "HostPort": HostPort.parse,
    "Url": Url.parse,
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
    found = []
    for name, (if_gained, if_lost) in traits.items():
        if bool(old.get(name)) != bool(new.get(name)):
            found.append(if_lost if old.get(name) else if_gained)
    return found


class TypeComparison:
    """`objects` has each pair of objects in the types, by its path. Those are compared later."""

    def __init__(
        self, old: SettingInfo | None, new: SettingInfo | None, may_be_patched: bool
    ) -> None:
        self._may_be_patched = may_be_patched
        self.findings: list[Finding] = []
        self.objects: list[tuple[str, str, str]] = []
        self._inner = ""  # The path of the part that is being compared.
        if old and new:
            self._compare(old["type"], new["type"], "")

    def _say(self, verdict: Verdict, text: str, more: str = "") -> None:
        self.findings.append(Finding(verdict, text, self._inner + more))

    def _compare(self, old: TypeInfo, new: TypeInfo, inner: str, in_map: bool = False) -> None:
        self._inner = inner
        if old.get("optional") and not new.get("optional"):
            self._say(BREAKING, "could be None, and now cannot")
        elif inner and new.get("optional") and not old.get("optional"):
            if in_map and self._may_be_patched:
                self._say(
                    CHANGED, f"may now be None, so {code('null')} may no longer drop the entry"
                )
            else:
                self._say(COMPATIBLE, "may now be None")

        if {old["form"], new["form"]} <= {"single", "union"}:
            return self._members(old, new)
        if old["form"] != new["form"] or (
            old["form"] == "tuple" and len(old["items"]) != len(new["items"])
        ):
            return self._other_type(old, new)
        self._traits_and_constraints(old, new)
        if old["form"] == "gates":
            for finding in gate_changes(old, new):
                self._say(finding.verdict, finding.text, finding.inner)
        elif old["form"] == "object":
            self.objects.append((inner, old["object"], new["object"]))
        elif old["form"] == "tagged":
            self._tagged(old, new)
        elif old["form"] != "any":
            places = {"list": ["[]"], "map": ["[key]", "[]"]}.get(old["form"])
            for at, items in enumerate(zip(old["items"], new["items"], strict=True)):
                self._compare(
                    *items, inner + (places[at] if places else f"[{at}]"), old["form"] == "map"
                )

    def _other_type(self, old: TypeInfo, new: TypeInfo) -> None:
        what = _was_and_is(old, new)
        before, after = identities(old), identities(new)
        is_single = old["form"] in ("single", "union") and "table" not in old
        takes_all = new["form"] == "any" or (is_single and after in (("str",), ("list", *before)))
        if (before, after) == (("int",), ("float",)):
            self._say(CHANGED, f"{what}, which rounds large integers and does not read 0x10")
        elif takes_all and "constraints" not in new:
            self._say(CHANGED, f"{what}, which reads the same text as another value")
        else:
            self._say(BREAKING, what)

    # Single values, and unions of them

    def _members(self, old: TypeInfo, new: TypeInfo) -> None:
        """A single value is compared as a union of one. All choices count as one member."""
        olds, news = _members_by_identity(old, new)
        if olds.keys() - news.keys():
            return self._other_type(old, new)
        unions = [info if info["form"] == "union" else {} for info in (old, new)]
        for text in unjudged(unions[0], unions[1], _JUDGED_UNION_KEYS):
            self._say(CHANGED, text)
        for at, name in enumerate(olds):
            later_members = list(olds.values())[at + 1 :]
            took_numbers = any(may_read(member, "1") for member in later_members)
            self._traits_and_constraints(olds[name], news[name], took_numbers)
        if [name for name in news if name in olds] != list(olds):
            self._say(CHANGED, f"{_was_and_is(old, new)}, which tries its members in another order")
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
                is_last and not may_read(news[name], "null") and not news[name].get("can_be_empty")
            )
            text = _was_and_is(old, new)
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
            w for w in added if w.lower() in folded_before or any(may_read(m, w) for m in others)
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

    def _traits_and_constraints(
        self, old: TypeInfo, new: TypeInfo, took_numbers: bool = False
    ) -> None:
        """`took_numbers` is true if a later member of the old union could read a plain number."""
        for text in unjudged(old, new, _JUDGED_KEYS):
            self._say(CHANGED, text)
        for verdict, text in changed_traits(_TYPE_TRAITS, old, new):
            self._say(verdict, text)
        if old.get("can_be_empty") and not new.get("can_be_empty"):
            self._say(BREAKING, "could be empty, and now cannot")
        elif new.get("can_be_empty") and not old.get("can_be_empty"):
            self._say(CHANGED if old.get("optional") else COMPATIBLE, "empty text is now a value")
        if old.get("unit") != new.get("unit"):
            self._unit(old.get("unit"), new.get("unit"), took_numbers)

        limits, new_limits = old.get("constraints", {}), new.get("constraints", {})
        if limits != new_limits:
            is_looser = all(_is_implied(old, name, limit) for name, limit in new_limits.items())
            text = f"was {_limits_text(limits)}, and is now {_limits_text(new_limits)}"
            self._say(COMPATIBLE if is_looser else BREAKING, text)

    def _unit(self, old: str | None, new: str | None, took_numbers: bool) -> None:
        otherwise = "read as another type" if took_numbers else "refused"
        before, after = (f"in {code(unit)}" if unit else otherwise for unit in (old, new))
        text = f"a plain number was {before}, and is now {after}"
        if not new:
            self._say(BREAKING, text)
        else:
            self._say(CHANGED if old or took_numbers else COMPATIBLE, text)

    # Tagged unions

    def _tagged(self, old: TypeInfo, new: TypeInfo) -> None:
        if fold_key(old["tag"]) != fold_key(new["tag"]):
            return self._say(
                BREAKING, f"was chosen by {code(old['tag'])}, and is now by {code(new['tag'])}"
            )
        before, after = members_by_tag(old), members_by_tag(new)
        for tag, member in before.items():
            if tag in after:
                for text in unjudged(member, after[tag], _JUDGED_KEYS):
                    self._say(CHANGED, text, f"[{tag}]")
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


def _members_by_identity(*types: TypeInfo) -> list[dict[str, TypeInfo]]:
    """A snapshot of 0.2.0 knows the program's own types only by their names in help."""
    lists = [info.get("items", [info]) for info in types]
    has_identities = all("identity" in member for members in lists for member in members)

    def key(member: TypeInfo) -> str:
        if member.get("own_parser") and not has_identities:
            return f"own:{member['name']}"
        return identity_of(member)

    return [{key(member): member for member in members} for members in lists]


def _choices_of(info: TypeInfo) -> list[Any]:
    """Return the choices of a type, or those of all the members of a union."""
    members = (member for member in info.get("items", [info]) if "choices" in member)
    return [value for member in members for value in choice_values(member)]


def identities(info: TypeInfo) -> tuple[str, ...]:
    """Return what a type is made of. Its name in help may be that of another type too."""
    if info["form"] == "single":
        return (identity_of(info),)
    return (info["form"], *(name for item in info.get("items", []) for name in identities(item)))


def _was_and_is(old: TypeInfo, new: TypeInfo) -> str:
    before, after = code(old["name"]), code(new["name"])
    if before == after:
        before, after = (f"{before} ({_origins(info)})" for info in (old, new))
    return f"was {before}, and is now {after}"


def _origins(info: TypeInfo) -> str:
    """Say whose code reads a type, for two types that help calls the same."""
    own = []
    for identity in identities(info):
        how, _, name = identity.partition(":")
        if name:
            reader = "own" if how == "own" else "hook for"
            own.append(f"the program's {reader} {code(name)}")
    return listing(own, "and") if own else "built in"


def types_within(info: TypeInfo, objects: Mapping[str, ObjectInfo]) -> Iterator[TypeInfo]:
    """Yield a type and all its parts, with those of each object in it that `objects` has."""
    types, seen = [info], set()
    groups: list[GroupInfo] = []
    while types or groups:
        if groups:
            group = groups.pop()
            groups += group["sections"]
            types += [setting["type"] for setting in group["settings"]]
            continue
        part = types.pop()
        yield part
        types += part.get("items", [])
        label = part.get("object", "")
        if label in objects and label not in seen:
            seen.add(label)
            groups.append(objects[label])


def unjudged_in_new_type(info: TypeInfo) -> list[str]:
    return [text for part in types_within(info, {}) for text in unjudged({}, part, _JUDGED_KEYS)]


def may_read(info: TypeInfo, text: str) -> bool:
    """Say whether a type might read the text. Only one that is known to refuse it does not."""
    if info["form"] in ("list", "union"):
        return any(may_read(item, text) for item in info["items"])
    if info["form"] != "single":
        return True
    if "choices" in info:
        folded = text.strip().lower()
        return folded in YAML_BOOLEANS or folded in map(str.lower, info["choices"])
    reader = _READERS.get(identity_of(info))
    try:
        if reader:
            reader(text.strip())
    except ValueError:
        return "unit" in info and not text[:1].isalpha()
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
