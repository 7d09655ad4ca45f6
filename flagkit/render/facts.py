"""What there is to tell of each setting. Help and every kind of docs say it from here."""

from __future__ import annotations

import contextlib
import inspect
import os
import re
import sys
from typing import TYPE_CHECKING, Any

from attrs import NOTHING

from flagkit.base.problems import DeclarationError
from flagkit.base.text import escape, listing
from flagkit.kinds.kind import Kind, Style, kinds_within
from flagkit.kinds.scalars import OneOf, loadable_path
from flagkit.load.objects import Object
from flagkit.model import defaults
from flagkit.model.fields import Binding, Field, Program, Section, Setting
from flagkit.render.docstrings import Docstrings

if TYPE_CHECKING:
    from flagkit.values.gates import Gate

COMPUTED: Any = object()  # a default that is known only at start-up

PRECEDENCE = "A flag outranks a variable, which outranks a config file, which outranks the default."

# Flagkit's own flags: what each takes, and its help.
BUILT_IN = {
    "config": (" PATH", "Read a TOML, YAML or JSON file, or a directory of them. Later ones win."),
    "print-config": ("[=FORMAT]", "Print the settings, as a table, toml, yaml or json, and exit."),
    "completion": (" SHELL", "Print the completion script for bash, zsh or fish, and exit."),
    "version": ("", "Print the version, and exit."),
    "help": ("", "Print this help, and exit."),
}


class Facts:
    """`portable` is for docs, which hold nothing that depends on the machine."""

    def __init__(self, model: Program, portable: bool = False) -> None:
        self.model = model
        self._portable = portable
        self._docstrings = Docstrings()
        self._defaults: dict[Field, Any] = {}
        self._find_defaults(model.root, model.defaults)
        self.file_style = Style(lambda path: self._from_home(path) or loadable_path(path))
        self._text_style = Style(self.path, nulls=False, masks=True)

    def sections(self, root: Section) -> list[tuple[Section, list[Setting]]]:
        """Each section that has settings to show, with those."""
        sections = [root, *(field for field in root.walk() if isinstance(field, Section))]
        shown = (
            (section, [f for f in section.fields if isinstance(f, Setting) and not f.hidden])
            for section in sections
        )
        return [(section, settings) for section, settings in shown if settings]

    def objects(self) -> list[Section]:
        settings = (setting for setting in self.model.settings if not setting.hidden)
        kinds = (kind for setting in settings for kind in kinds_within(setting.kind))
        return list(dict.fromkeys(kind.section for kind in kinds if isinstance(kind, Object)))

    def keyed_settings(self, shape: Section) -> list[Setting]:
        """The fields to show of an object, which only keys can set."""
        return [s for _, settings in self.sections(shape) for s in settings if s.key]

    def built_in(self) -> list[tuple[str, Binding]]:
        """Each of flagkit's own flags, as help writes it, with what it takes."""
        order = list(BUILT_IN)
        names = {name for name in self.model.flags.values() if name.role in BUILT_IN}
        return [
            (", ".join(self._spellings(name)) + BUILT_IN[name.role][0], name)
            for name in sorted(names, key=lambda name: order.index(name.role))
        ]

    def _spellings(self, name: Binding) -> list[str]:
        return sorted((flag for flag, other in self.model.flags.items() if other is name), key=len)

    def help(self, field: Field) -> str:
        text = field.options.help
        if text is None and field.parent:
            docstrings = self._docstrings.of(field.owner)
            if docstrings is None and self._portable:
                raise field.error(
                    "its help is in the source, which is missing; "
                    "make the docs from a checkout, or give it Flag(help=...)"
                )
            text = (docstrings or {}).get(field.attribute.name)
        if not text and isinstance(field, Section):
            text = inspect.cleandoc(field.cls.__doc__ or "")
        return text or ""

    def default(self, field: Field) -> Any:
        """NOTHING if it has none; COMPUTED if it cannot be told here."""
        if field not in self._defaults:  # of an object
            *_, outermost = field.lineage()
            assert outermost.parent
            self._find_defaults(outermost.parent, NOTHING)
        return self._defaults[field]

    def default_text(self, setting: Setting) -> str | None:
        """The default as it would be typed, if there is one to show."""
        value = self.default(setting)
        if value is NOTHING or value is COMPUTED or value is None or setting.private:
            return None
        return (
            None if gates_of(setting.kind) else setting.kind.text(value, self._text_style) or '""'
        )

    def default_words(self, setting: Setting) -> str:
        """What to say in place of a default that has no text."""
        value = self.default(setting)
        if value is NOTHING:
            outer = next((f for f in setting.lineage() if self.default(f) is None), None)
            return f"required if {outer.path} is used" if outer else "required"
        if gates_of(setting.kind):
            return "by gate"
        return (
            "none" if value is None else "computed at start" if value is COMPUTED else "not shown"
        )

    def rules(self, field: Setting | Section) -> list[str]:
        """What else an operator must know, in short phrases."""
        rules = []
        rivals = [rival.path for rival in field.rivals() if not rival.hidden]
        if rivals:
            rules.append(f"not with {listing(rivals)}")
        if isinstance(field, Setting) and field.merges:
            rules.append("merges across sources")
        if field.deprecated:
            rules.append(f"deprecated: {field.deprecated}")
        return rules

    def gates(self, setting: Setting) -> list[tuple[str, Gate, str]]:
        """Each gate's name, declaration and default."""
        value = self.default(setting)
        return [
            (name, gate, str(getattr(value, name, gate.default)).lower())
            for name, gate in gates_of(setting.kind).items()
        ]

    def path(self, path: Any) -> str:
        return self._from_home(path) or str(path)

    def _from_home(self, path: Any) -> str | None:
        """`~/x` for a path that the program made of this machine's home, and did not spell out."""
        home = os.path.expanduser("~").rstrip("/")
        text = str(path)
        if not (text + "/").startswith(home + "/") or not os.path.isabs(text):
            return None
        step = text.removeprefix(home)[1:].partition("/")[0]
        literal = re.escape(f"{home}/{step}") + (f"|{re.escape(home)}/?[\"']" if home else "")
        classes = {field.parent.cls for field in self._defaults if field.parent}
        for module in {base.__module__ for cls in classes for base in cls.__mro__[:-1]}:
            with contextlib.suppress(KeyError, OSError, TypeError):
                if re.search(f"[\"']({literal})", inspect.getsource(sys.modules[module])):
                    return None
        return "~" + text.removeprefix(home)

    def _find_defaults(self, section: Section, base: Any) -> None:
        kept = {} if base is COMPUTED else defaults.inherited(section, base)
        for field in section.fields:
            value = COMPUTED if base is COMPUTED else self._default_in(field, kept, base)
            self._defaults[field] = value
            if isinstance(field, Section):
                self._find_defaults(field, NOTHING if value is None else value)

    def _default_in(self, field: Setting | Section, kept: dict[str, Any], base: Any) -> Any:
        attribute, is_kept = field.attribute, field.attribute.name in kept
        if not is_kept and defaults.takes_self(attribute):
            return COMPUTED
        if self._portable and self._varies(field, base):
            return COMPUTED
        try:
            value = defaults.default_of(field, kept)
            is_typed = isinstance(field, Section) or field.kind.holds(value)
            if not (is_kept or is_typed or value is NOTHING):
                value = defaults.converted(attribute, value, None)
        except Exception:  # help must work wherever the program's own start would not
            return COMPUTED
        if value is NOTHING and isinstance(field, Setting) and field.kind.always_merges:
            return field.kind.merge(NOTHING, ())
        return value

    def _varies(self, field: Setting | Section, base: Any) -> bool:
        from flagkit.render.factories import is_constant

        factory = defaults.factory_of(field.attribute)
        if not factory or factory.takes_self:
            return False
        own = field.cls if isinstance(field, Section) else getattr(field.kind, "cls", None)
        if is_constant(factory.factory, own):
            return False
        try:
            return base is NOTHING or defaults.is_own_default(field.attribute, base)
        except DeclarationError:
            return True


def gates_of(kind: Kind) -> dict[str, Gate]:
    return getattr(kind, "gates", {})


def flags_of(setting: Setting) -> list[str]:
    if not setting.usable_flag:
        return []
    short = ["-" + setting.options.short] if setting.options.short else []
    return [*short, setting.usable_flag]


def bounds_of(kind: Kind) -> str:
    bounded = next((k for k in own_kinds(kind) if k.min is not None or k.max is not None), None)
    if bounded is None:
        return ""
    low, high = (None if end is None else bounded.text(end) for end in (bounded.min, bounded.max))
    return f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"


def choices_of(kind: Kind) -> list[str]:
    return next((inner.words for inner in own_kinds(kind) if isinstance(inner, OneOf)), [])


def own_kinds(kind: Kind) -> list[Kind]:
    """The kind and its items, but not the fields of an object."""
    parts = () if isinstance(kind, Object) else kind.parts()
    return [kind, *(inner for part in parts for inner in own_kinds(part))]


def gate_notes(gate: Gate, default: str) -> str:
    return f"{gate.stage}, {'locked to' if gate.locked else 'default'} {default}"


def flatten(text: str) -> str:
    """Prose on one line, with nothing that could drive a terminal."""
    return escape(" ".join(text.split()))
