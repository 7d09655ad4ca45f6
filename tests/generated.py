"""Makes random programs, and random input for them, for the property tests.

A program is Python source, so a failing test prints something that can be run.
"""

import os
import random
import sys
import types

import attrs

CANARY = "c4n4ryZq"  # This is in every secret.
PIN = 918273645  # This is every private number.
MACHINE = "m4ch1neZq"  # This is in the machine's variable PLANTED.

HEAD = """\
import dataclasses, enum, functools, os, re
from datetime import time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo
import attrs
from flagkit import *

class Mode(enum.Enum):
    OFF = "off"
    ON = "on"

class Gates(FeatureGates):
    Fast = Gate("alpha")
    Safe = Gate("beta", default=True)

def fields_of(instance):
    if dataclasses.is_dataclass(instance):
        return {f.name: getattr(instance, f.name) for f in dataclasses.fields(instance)}
    return attrs.asdict(instance)

def put(instance, name, value):
    object.__setattr__(instance, name, value)
"""


def seeds(count):
    """The same seeds every time, or many more under FUZZ=long."""
    return range(count * 25 if os.environ.get("FUZZ") == "long" else count)


@attrs.frozen
class Leaf:
    """A type, some values of it as source, and some as a file would hold them."""

    hint: str
    values: list
    inputs: list
    field: str = ""  # More arguments for attrs.field.

    def value(self, rng):
        return rng.choice(self.values)

    def data(self, rng, patch=False):
        return rng.choice(self.inputs)


LEAVES = [
    Leaf("int", ["1", "7"], [0, 5, "0x10"]),
    Leaf("bool", ["True", "False"], [True, False]),
    Leaf("float", ["0.5"], [1e-3, 2]),
    Leaf("str", ["'a'", "''"], ["off", "1.30", " x ", "", "a\nb\n", "a\n"]),
    Leaf("timedelta", ["timedelta(seconds=5)"], ["90m", "0"]),
    Leaf("Mode", ["Mode.ON", "Mode.OFF"], ["on", False]),
    Leaf("Path", ["Path('certs')", "Path('~/.kube')"], ["a", "/b", "~/c"]),
    Leaf("re.Pattern", ["re.compile('a+')"], ["^ERROR ", r"\d{1,3}"]),
    Leaf("Quantity", ["Quantity.parse('1Gi')"], ["250m", 2]),
    Leaf("IntOrPercent", ["IntOrPercent(1)"], ["25%", 3]),
    Leaf(
        "Selector",
        ["Selector.parse('a=b')"],
        ["a=1,b!=2", "c in (x,y)", {"matchLabels": {"a": "1"}}],
    ),
    Leaf("HostPort", ["HostPort('', 80)"], ["[::1]:443", "db:1"]),
    Leaf("Url", ["Url('https://a')"], ["file:///a", "http://b:1/c?d"]),
    Leaf("UUID", ["UUID(int=1)"], ["f" * 32]),
    Leaf("Decimal", ["Decimal('0.10')"], ["1E+3", 2.5]),
    Leaf("ZoneInfo", ["ZoneInfo('UTC')"], ["Asia/Tokyo"]),
    Leaf("time", ["time(9)"], ["23:59:01.5"]),
    Leaf("bytes", ["b'hi'"], ["AP8=", ""]),
    Leaf("int | Literal['auto']", ["1", "'auto'"], ["AUTO", 5, "6"]),
    Leaf("bool | Path", ["True", "Path('ca')"], [False, "a/b"]),
    Leaf("int | str", ["1", "'1'"], [2, "2", "t"]),
    Leaf("Annotated[timedelta, Flag(unit='s')]", ["timedelta(0)"], [1.5, "2m"]),
]
WHOLE_FIELDS = [
    Leaf("Gates", ["Gates()", "Gates(Fast=True)"], [{"Safe": False}, {"AllAlpha": True}]),
    Leaf("str", ["'a'"], ["b", "c"], "converter=lambda text: text + '!'"),
    Leaf("Annotated[list[str], Flag(split=False)]", ["['a,b']"], ["c,d\ne", ["f"]]),
    Leaf("str", ["'A'"], ["B", "c"], "converter=str.lower"),
]
SECRETS = [
    Leaf("Secret", [f"Secret('{CANARY}')"], [f"{CANARY}!", f"x {CANARY}"]),
    Leaf("str", [f"'db://u:{CANARY}@h'"], [f"https://me:{CANARY}/@h/x", "plain"]),
    Leaf("list[str]", [f"['a', 'db://u:{CANARY}@h']"], [[f"db://u:{CANARY}@h"], []]),
    Leaf("Url", [f"Url('db://u:{CANARY}@h')"], [f"https://me:{CANARY}@h", f"x://u:{CANARY}@h:bad"]),
    Leaf("int", [f"{PIN}"], [PIN, -PIN], "repr=False"),
    Leaf("str", [f"'{CANARY}'"], [f"{CANARY}2"], "repr=lambda _: '<hidden>'"),
]
FROM_THE_MACHINE = [
    Leaf("str", ["os.getenv('PLANTED', '')"], ["a"]),
    Leaf("Path", ["Path.home() / '.kube'"], ["a"]),
    Leaf("str", ["os.path.expanduser('~/x')"], ["a"]),
    Leaf("dict[str, str]", ["dict(os.environ)"], [{}]),
    Leaf("str", ["''"], ["a"], "converter=lambda text: text or os.getenv('PLANTED', '')"),
]
FREE = Leaf("Any", ["1", "{'a': {'b': [1]}}"], [True, "1", 1.5, {"a": {"c": 2}}, [None]])

# Each adds the fields `port` and `url` to a class, and gives the body of its post-init.
POST_INITS = {
    "validates": "if self.port == 13: raise ValueError(f'unlucky {fields_of(self)}')",
    "fills": "put(self, 'url', self.url or f'db:{self.port}')",
    "derives": "put(self, 'url', f'db:{self.port}')",
    "prefixes": "put(self, 'url', f'{self.port}/{self.url}')",
    "normalises": "put(self, 'url', self.url.strip('/'))",
}
PORT = Leaf("int", ["1", "2"], [3, 4])
URL = Leaf("str", ["''", "'given/'"], ["x", "y/"])


@attrs.frozen
class Container:
    form: str  # It is "list" or "dict".
    item: object
    field = ""

    @property
    def hint(self):
        return f"list[{self.item.hint}]" if self.form == "list" else f"dict[str, {self.item.hint}]"

    def value(self, rng):
        items = {key: self.item.value(rng) for key in rng.sample("abc", rng.randint(0, 2))}
        if self.form == "list":
            return f"[{', '.join(items.values())}]"
        return "{" + ", ".join(f"{key!r}: {item}" for key, item in items.items()) + "}"

    def data(self, rng, patch=False):
        keys = rng.sample("abc", rng.randint(0, 2))
        if self.form == "list":
            return [self.item.data(rng) for _ in keys]
        return {
            k: None if patch and rng.random() < 0.3 else self.item.data(rng, patch) for k in keys
        }


@attrs.define
class Field:
    name: str
    type: object
    default: str | None = None
    is_factory: bool = False
    optional: bool = False
    options: dict = attrs.Factory(dict)

    def source(self, in_dataclass=False):
        hint = self.type.hint + (" | None" if self.optional else "")
        if self.options:
            options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
            hint = f"Annotated[{hint}, Flag({options})]"
        arguments = [self.type.field]
        if self.default is not None:
            arguments.append(self._default_option(in_dataclass) + self.default)
        call = "dataclasses.field" if in_dataclass else "attrs.field"
        return f"    {self.name}: {hint} = {call}({', '.join(filter(None, arguments))})"

    def _default_option(self, in_dataclass):
        if not in_dataclass:
            return "factory=lambda: " if self.is_factory else "default="
        # A dataclass refuses a default that cannot be hashed.
        is_container = self.default[0] in "[{" or self.default.startswith("dict(")
        return "default_factory=lambda: " if self.is_factory or is_container else "default="


@attrs.define
class Class:
    hint: str
    fields: list
    post_init: str | None = None
    dataclass_options: str | None = None  # This is None for an attrs class.
    field = ""

    def source(self):
        is_dataclass = self.dataclass_options is not None
        decorator, post_init = "attrs.frozen(kw_only=True)", "__attrs_post_init__"
        if is_dataclass:
            decorator = f"dataclasses.dataclass(kw_only=True, {self.dataclass_options})"
            post_init = "__post_init__"
        lines = [f"@{decorator}", f"class {self.hint}:"]
        lines += [field.source(is_dataclass) for field in self.fields] or ["    pass"]
        if self.post_init:
            lines += [f"    def {post_init}(self):", f"        {POST_INITS[self.post_init]}"]
        return "\n".join(lines)

    def arguments(self, rng):
        """Source for the required arguments of an instance, and for some of the others."""
        return {
            field.name: field.type.value(rng)
            for field in self.fields
            if field.default is None or ("exclusive" not in field.options and rng.random() < 0.4)
        }

    def value(self, rng):
        return self.call(self.arguments(rng))

    def call(self, arguments):
        return f"{self.hint}({', '.join(f'{name}={value}' for name, value in arguments.items())})"

    def data(self, rng, patch=False):
        table, has_rival = {}, False
        for field in self.fields:
            if isinstance(field.type, Commands):
                table |= field.type.tables(rng)
                continue
            is_rival = "exclusive" in field.options
            if field.default is not None and (rng.random() < 0.5 or (is_rival and has_rival)):
                continue
            if field.default is not None and rng.random() < 0.15:
                table[field.name] = None
                continue
            table[field.name] = field.type.data(rng, patch or field.options.get("merge", False))
            has_rival |= is_rival and table[field.name] is not False
        return table


@attrs.frozen
class Tagged:
    members: list
    field = ""

    @property
    def hint(self):
        return " | ".join(member.hint for member in self.members)

    def value(self, rng):
        return rng.choice(self.members).value(rng)

    def data(self, rng, patch=False):
        return rng.choice(self.members).data(rng, patch)


class Commands(Tagged):
    def tables(self, rng):
        return {member.hint.lower(): member.data(rng) for member in self.members}


class Program:
    """`extra` has more leaves to choose from, such as SECRETS.

    With `dataclasses`, most classes that need nothing of attrs are dataclasses.
    """

    def __init__(
        self,
        seed,
        extra=(),
        leaves=LEAVES,
        whole_fields=WHOLE_FIELDS,
        post_inits=tuple(POST_INITS),
        commands=True,
        dataclasses=False,
    ):
        self.rng = random.Random(seed)
        self.leaves = leaves
        self.whole_fields = [*whole_fields, *extra, *extra]
        self.post_inits = post_inits
        self.classes = []
        self._count = 0
        self.root = self.new_class(depth=0)
        self.words = []  # The command line that chooses a command.
        if commands and self.rng.random() < 0.3:
            self._add_commands()
        self.options = {"key_style": repr(self.rng.choice(["snake", "camel", "kebab"]))}
        if self.rng.random() < 0.2:
            self.options["defaults"] = self.root.value(self.rng)
        if dataclasses:
            self._use_dataclasses(random.Random(seed))

    def _use_dataclasses(self, rng):
        for cls in self.classes:
            fits = all(field.type.field in ("", "repr=False") for field in cls.fields)
            if fits and rng.random() < 0.8:
                change = rng.choice(["frozen=True", "unsafe_hash=True"])
                cls.dataclass_options = f"{change}, slots={rng.choice([True, False])}"

    def new_class(self, depth):
        rng = self.rng
        fields = [self.new_field(depth) for _ in range(rng.randint(1, 4))]
        if rng.random() < 0.3:
            fields += self._exclusive_group(depth)
        post_init = rng.choice(self.post_inits) if self.post_inits and rng.random() < 0.4 else None
        if post_init:
            fields += [Field("port", PORT, "5432"), Field("url", URL, "''")]
        self.classes.append(Class(f"C{self._number()}", fields, post_init))
        return self.classes[-1]

    def _add_commands(self):
        self.classes.remove(self.root)
        # A command's flags have no stem, so they must differ from the program's.
        inits, self.post_inits = self.post_inits, () if self.root.post_init else self.post_inits
        commands = Commands([self.new_class(depth=1) for _ in range(2)])
        self.post_inits = inits
        default = self.rng.choice([None, commands.value(self.rng)])
        self.root.fields.append(Field("command", commands, default, options={"command": True}))
        self.words = [self.rng.choice(commands.members).hint.lower()]
        self.classes.append(self.root)

    def _tagged(self, depth):
        members = [self.new_class(depth + 1) for _ in range(2)]
        for member in members:
            tag = repr(member.hint)
            member.fields.append(Field("kind", Leaf(f"Literal[{tag}]", [tag], [member.hint])))
        return Tagged(members)

    def new_name(self):
        return f"my_f{self._number()}"

    def _number(self):
        self._count += 1
        return self._count - 1

    def new_field(self, depth):
        rng, name = self.rng, self.new_name()
        shape = rng.choice(["leaf", "leaf", "whole", "container", "merged", "section"])
        if shape == "whole":
            leaf = rng.choice(self.whole_fields)
            return Field(name, leaf, leaf.value(rng), is_factory=rng.random() < 0.3)

        options = {"merge": True} if shape == "merged" else {}
        if shape == "section" and depth < 2:
            type = self.new_class(depth + 1) if rng.random() < 0.8 else self._tagged(depth)
        elif shape in ("container", "merged"):
            type = self._container("dict" if options else rng.choice(["list", "dict"]), depth)
        else:
            type = rng.choice(self.leaves)
        field = Field(name, type, type.value(rng), rng.random() < 0.3, rng.random() < 0.3, options)
        if field.optional and rng.random() < 0.6:
            field.default = "None"
        elif not field.optional and not options and rng.random() < 0.1:
            field.default = None
        return field

    def _container(self, form, depth):
        rng = self.rng
        items = [rng.choice(self.leaves), Container("dict", rng.choice(self.leaves))]
        items += [FREE] if form == "dict" else []
        if depth < 2 and rng.random() < 0.4:
            return Container(
                form, self.new_class(depth + 1) if rng.random() < 0.7 else self._tagged(depth)
            )
        return Container(form, rng.choice(items))

    def _exclusive_group(self, depth):
        rng = self.rng
        types = [rng.choice(self.leaves[:2]), rng.choice(self.leaves[:2])]
        types += [self.new_class(depth + 1)] if depth < 2 and rng.random() < 0.5 else []
        group = [Field(self.new_name(), t, "None", False, True, {"exclusive": "g"}) for t in types]
        if rng.random() < 0.5:
            chosen = rng.choice(group)
            chosen.default = chosen.type.value(rng)
        return group

    def source(self):
        options = "".join(f", {name}={value}" for name, value in self.options.items())
        classes = "\n\n".join(cls.source() for cls in self.classes)
        return f"{HEAD}\n{classes}\n\nflags = FlagSet({self.root.hint}, 'app'{options})\n"

    def run(self):
        """Return the program as a module. The source is printed, for a test that fails."""
        import linecache

        source, module = self.source(), types.ModuleType("generated_program")
        print(source)
        module.__file__ = "/generated/program.py"
        linecache.cache[module.__file__] = (
            len(source),
            None,
            source.splitlines(True),
            module.__file__,
        )
        sys.modules[module.__name__] = module
        exec(compile(source, module.__file__, "exec"), vars(module))
        return module

    def data(self):
        """Return the content of a config file."""
        return self.root.data(self.rng)
