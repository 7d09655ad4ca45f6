"""The class that is written for a pydantic-settings class gives the values that pydantic gave."""

import datetime
import decimal
import enum
import ipaddress
import os
import random
import runpy
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal
from unittest import mock

import attrs
import pydantic
import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from flagkit import ConfigError, Secret
from flagkit.tools.adopt import from_pydantic, machine
from flagkit.tools.adopt.writer import write_module


class Mode(str, enum.Enum):
    QUICK = "fast"
    SLOW = "slow"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Rule(BaseModel):
    name: str
    max_size: int = Field(3, alias="maxSize", ge=0)
    zones: tuple[str, ...] = ("a",)


TEXTS = ["a", "a,b", "two words", " padded ", "null", "~/x", '["a"]', "80", "é"]

# Each row has an annotation, some defaults, and some texts for an operator to give.
TYPES = [
    (str, ["main", ""], TEXTS),
    (Any, ["a"], TEXTS),
    (int | str, ["auto", 3], TEXTS),
    (int, [0, "80"], ["0", "-3", "1_000", "+4", " 5", "2.0"]),
    (float, [0.5, 2], ["1", "-0.25", "1e3", "inf"]),
    (bool, [True, False], ["yes", "off", "T", "0"]),
    (pydantic.PositiveInt, [1], ["1", "9"]),
    (Annotated[float, Field(gt=0, le=1)], [0.5], ["1", "0.1"]),
    (Annotated[str, Field(min_length=2, pattern="^a")], ["ab"], ["abc"]),
    (Annotated[str, pydantic.StringConstraints(to_lower=True)], ["a"], ["B"]),
    (Annotated[int, pydantic.AfterValidator(abs)], [1], ["-2"]),
    (Literal["on", "off", "null"], ["off"], ["on", "off", "null"]),
    (int | Literal["auto"], ["auto", 1], ["auto", "4"]),
    (Mode, [Mode.SLOW, "fast"], ["fast", "slow"]),
    (Level, [Level.LOW], ["2"]),
    (SecretStr, ["", SecretStr("hunter2")], ["abc", "a b", "null"]),
    (Path, ["x", Path("/y")], ["/a/b", "a b", "null"]),
    (pydantic.DirectoryPath, [Path(".")], ["/"]),
    (bytes, [b"a"], ["YQ=="]),
    (decimal.Decimal, ["1.50"], ["2.10", "3"]),
    (uuid.UUID, [uuid.UUID(int=1)], [uuid.UUID(int=3).hex]),
    (ipaddress.IPv4Address, ["127.0.0.1"], ["192.0.2.1"]),
    (pydantic.IPvAnyAddress, ["::1"], ["192.0.2.1", "::2"]),
    (pydantic.HttpUrl, ["http://example.com"], ["https://example.org"]),
    (pydantic.PostgresDsn, ["postgres://db/x"], ["postgres://a,b/x"]),
    (datetime.timedelta, [datetime.timedelta(seconds=3)], ["PT1M"]),
    (datetime.datetime, ["2030-01-02T03:04:05"], ["2031-02-03T04:05:06Z", "2031-02-03"]),
    (list[str], [[], ["a,b"]], ["[]", '["a,b", " c", ""]', ' [ "x" ] ']),
    (list[int], [[1, "2"]], ["[1, 2]", '["3"]']),
    (Sequence[float], [[1.5]], ["[1, 2.5]"]),
    (set[Mode], [{Mode.SLOW}], ['["fast", "fast"]']),
    (frozenset[str], [frozenset()], ['["a"]']),
    (tuple[int, str], [(1, "a")], ['[2, "b"]']),
    (tuple[bool, ...], [()], ['[true, "no"]']),
    (list, [[1, "a"]], ['[1, "2", null, {"a": 1.5}]']),
    (dict[str, int], [{}, {"a": 1}], ['{"A.b": 2}', "{}"]),
    (dict[str, Any], [{"a": [1]}], ['{"a": {"b": "1", "c": null}}']),
    (dict[str, list[str]], [{}], ['{"a": ["b"]}']),
    (list[Rule], [[], [Rule(name="a")]], ['[{"name": "b", "maxSize": 1}, {"name": "c"}]']),
]


def some_model(rng, word, base, texts_of, depth=0):
    fields = {}
    for number in range(rng.randint(1, 5)):
        name = f"{word}_{number}" if rng.random() < 0.5 else f"{word}{number}"
        alias = rng.choice([None] * 4 + [f"{name}Alias", AliasChoices(f"A{name}", f"B{name}")])
        if depth < 2 and rng.random() < 0.2:
            nested = some_model(rng, f"{word}{number}x", BaseModel, texts_of, depth + 1)
            hint, default = rng.choice(
                [(nested, {"default_factory": nested}), (nested | None, {"default": None})]
            )
        else:
            hint, defaults, texts_of[name] = rng.choice(TYPES)
            default = {"default": rng.choice(defaults), "validate_default": True}
            if rng.random() < 0.3:
                hint, default = hint | None, {"default": None}
        fields[name] = (hint, Field(validation_alias=alias, **default))
    return pydantic.create_model(word.title(), __base__=base, **fields)


def some_base(rng):
    class Base(BaseSettings):
        model_config = SettingsConfigDict(
            env_prefix=rng.choice(["", "app_", "APP__"]),
            env_nested_delimiter=rng.choice([None, "__", "__", "_"]),
            case_sensitive=rng.random() < 0.3,
            populate_by_name=rng.random() < 0.3,
            use_enum_values=rng.random() < 0.2,
        )

    return Base


def silent_settings(group):
    found = [setting for setting in group["settings"] if "differences" not in setting]
    for section in group["sections"]:
        if "differences" not in section:
            found += silent_settings(section)
    return found


def comparable(value):
    if isinstance(value, BaseModel):
        return {name: comparable(item) for name, item in value}
    if attrs.has(type(value)):
        return {name: comparable(item) for name, item in attrs.asdict(value, recurse=False).items()}
    if isinstance(value, (SecretStr, Secret)):
        return value.reveal() if isinstance(value, Secret) else value.get_secret_value()
    if isinstance(value, (set, frozenset)):
        return type(value), {comparable(item) for item in value}
    if isinstance(value, (tuple, list)):
        return type(value), [comparable(item) for item in value]
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    return (value.name, value.value) if isinstance(value, enum.Enum) else (type(value), value)


def value_at(config, path):
    for name in path.split("."):
        config = None if config is None else getattr(config, name)
    return comparable(config)


def compare(rng, model, info, flags, texts_of):
    """Give both classes one environment. Return the paths of the settings that were compared."""
    silent, env = silent_settings(info), {}
    for setting in silent:
        texts = texts_of[setting["path"].rpartition(".")[2]]
        if setting["variables"] and texts and rng.random() < 0.5:
            env[rng.choice(setting["variables"])] = rng.choice(texts)
    with mock.patch.dict(os.environ, env, clear=True):
        old = model()
    new = flags.load([], env).config
    for setting in silent:
        assert value_at(new, setting["path"]) == value_at(old, setting["path"]), (setting, env)
    return [setting["path"] for setting in silent]


def adopted(model):
    # A reader runs in a process that has no variables.
    with mock.patch.object(machine, "_variables", list):
        info = from_pydantic.read(model, None)
    Path("written.py").write_text(write_module(info), encoding="utf-8")
    return info, runpy.run_path("written.py")["flags"]


def lines(owner):
    return " | ".join(line["text"] for line in owner.get("differences", []))


@pytest.mark.parametrize("seed", range(80))
def test_a_setting_that_no_line_names_has_pydantics_value(seed):
    rng = random.Random(seed)
    compared = []
    while len(compared) < 40:
        texts_of = {}
        model = some_model(rng, "f", some_base(rng), texts_of)
        info, flags = adopted(model)
        for _ in range(10):
            compared += compare(rng, model, info, flags, texts_of)


def test_the_variables_are_those_that_pydantic_reads():
    class Db(BaseModel):
        host: str = Field("db", alias="server")

    class Cache(BaseSettings, env_prefix="cache_"):
        size: int = 1

    class App(BaseSettings, env_prefix="app_", env_nested_delimiter="__", populate_by_name=True):
        name: str = Field("a", validation_alias=AliasChoices("pod", "hostname"))
        db: Db = Db()
        cache: Cache = Field(default_factory=Cache)

    info, flags = adopted(App)
    assert [setting["variables"] for setting in silent_settings(info)] == [
        ["POD", "HOSTNAME", "APP_NAME"],
        ["APP_DB__SERVER"],
        ["APP_CACHE__SIZE", "CACHE_SIZE"],
    ]
    assert "APP_DB" in " ".join(info["notices"])
    for env in [{"CACHE_SIZE": "2"}, {"CACHE_SIZE": "2", "APP_CACHE__SIZE": "3"}]:
        with mock.patch.dict(os.environ, env, clear=True):
            assert flags.load([], env).config.cache.size == App().cache.size


@pytest.mark.parametrize(
    ("hint", "field", "config", "line"),
    [
        (int, Field(1, validation_alias=AliasPath("all", 0)), {}, "inside the JSON of all"),
        (int, Field(default_factory=os.getpid), {}, "at each start"),
        (str, Field("hunter2", repr=False), {}, "it is private"),
        (str | None, Field("a"), {"env_parse_none_str": "none"}, '"none" no longer gives None'),
        (str, Field("a"), {"str_strip_whitespace": True}, "str_strip_whitespace"),
        (Mode, Field(Mode.SLOW), {"env_parse_enums": True}, "not by its name"),
        (dict[str, str], Field({}), {"env_nested_delimiter": "__"}, "X__KEY"),
        (Annotated[list[str], NoDecode], Field([]), {}, "NoDecode"),
        (list[str] | str, Field("a"), {}, "union"),
        (pydantic.ImportString, Field(None), {}, "plain text"),
        (bool, Field(False), {"cli_parse_args": True}, "=true"),
    ],
)
def test_what_is_not_carried_over_has_a_line(hint, field, config, line):
    base = type("Base", (BaseSettings,), {"model_config": config})
    info, _ = adopted(pydantic.create_model("App", __base__=base, x=(hint, field)))
    assert line in lines(info["settings"][0])


def test_the_class_is_never_instantiated_and_its_code_is_named():
    class App(BaseSettings, secrets_dir="/run/secrets", env_file=".env.local"):
        low: int = 1
        high: int = 2
        zones: list[str] = Field(default_factory=lambda: ["a"])

        def __init__(self):
            raise SystemExit("the class was instantiated")

        @pydantic.field_validator("low")
        @classmethod
        def halve(cls, value):
            return value // 2

        @pydantic.model_validator(mode="after")
        def raise_high(self):
            self.high += 1

        @classmethod
        def settings_customise_sources(cls, *sources, **named):
            return ()

    info, flags = adopted(App)
    assert ["halve" in lines(setting) for setting in info["settings"]] == [True, False, False]
    assert "raise_high" in lines(info["settings"][1])
    for word in ["__init__", "secrets_dir", ".env.local", "settings_customise_sources"]:
        assert word in lines(info)
    assert flags.load().config.zones == ["a"]


def test_a_default_instance_that_pydantic_would_drop_has_a_line():
    class Db(BaseModel):
        host: str = "db"
        port: int = 1

    class App(BaseSettings, env_nested_delimiter="__"):
        db: Db = Db(port=2)

    info, flags = adopted(App)
    assert [setting["path"] for setting in silent_settings(info)] == ["db.host"]
    assert flags.load().config.db.port == 2


def test_an_env_file_ranks_below_the_variables():
    class App(BaseSettings, env_prefix="app_", env_file=".env"):
        port: int = Field(1, gt=0)
        name: str = Field("a", alias="POD")

    _, flags = adopted(App)
    Path(".env").write_text("APP_PORT=2\nPOD=b\n")
    env = {"APP_PORT": "3"}
    with mock.patch.dict(os.environ, env, clear=True):
        assert comparable(flags.load([], env).config) == comparable(App())
    with pytest.raises(ConfigError):
        flags.load([], {"APP_PORT": "0"})


def test_the_command_line():
    class Db(BaseModel):
        pool_size: int = 1

    class App(BaseSettings, cli_parse_args=True, cli_implicit_flags=True):
        loud: bool = True
        zones: list[str] = []
        db: Db = Db()

    _, flags = adopted(App)
    argv = ["--no-loud", "--zones", "a,b", "--zones", '["c"]', "--db.pool_size", "4"]
    with mock.patch.dict(os.environ, clear=True):
        assert comparable(flags.load(argv).config) == comparable(App(_cli_parse_args=argv))


def test_the_command_writes_the_class_and_names_what_differs(cli):
    Path("old.py").write_text(
        "import datetime, pydantic, pydantic_settings\n"
        "class Rule(pydantic.BaseModel):\n"
        "    name: str\n"
        "class Db(pydantic.BaseModel):\n"
        "    password: pydantic.SecretStr\n"
        "class Settings(pydantic_settings.BaseSettings):\n"
        "    model_config = dict(env_prefix='old_', env_nested_delimiter='__', env_file='.env')\n"
        "    db: Db\n"
        "    rules: list[Rule] = []\n"
        "    lease: datetime.timedelta = datetime.timedelta(seconds=15)\n"
    )
    _, output = cli("adopt", "old.py:Settings", "--output", "new.py")
    assert "PT1H30M" in output
    env = {"OLD_DB__PASSWORD": "hunter2", "OLD_RULES": '[{"name": "a"}]'}
    new = runpy.run_path("new.py")["flags"].load([], env).config
    assert (new.db.password.reveal(), new.rules[0].name, new.lease.seconds) == ("hunter2", "a", 15)
    status, output = cli("diff", "old.py:Settings", "new.py:flags")
    assert status == 1
    assert "lease" in output
    assert "rules" not in output
