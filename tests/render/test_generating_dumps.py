"""A dump loads back as an equal configuration, and means the same to any reader."""

import json
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import attrs
import pytest
import ruamel.yaml
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from support import EXAMPLES, app, load, parse, python, settings, write

from flagkit import ConfigError, FeatureGates, Flag, FlagSet, Gate, IntOrPercent, Quantity, Secret


class Gates(FeatureGates):
    Fast = Gate("alpha")
    Done = Gate("ga", default=True)


@attrs.frozen
class Range:
    low: int | None = None


@attrs.frozen
class Pool:
    vm_size: str
    counts: Annotated[tuple[int, ...] | None, Flag(exclusive="n")] = (1,)
    range: Annotated[Range | None, Flag(exclusive="n")] = None
    children: "tuple[Pool, ...]" = ()


@attrs.frozen
class Args:
    apply_mode: Literal["off", "on", "force"] = "on"
    version: str | None = None
    ratio: float | None = 0.5
    wait: timedelta = timedelta(0)
    cert_dir: Path = Path("certs")
    memory: Quantity = Quantity.parse("1Gi")
    surge: IntOrPercent = IntOrPercent(1)
    hidden: Annotated[int, Flag(hidden=True)] = 0
    gates: Gates = Gates(Fast=True)
    tags: Annotated[dict[str, str], Flag(merge=True)] = attrs.Factory(lambda: {"a": "1"})
    extra: dict[str, Any] = attrs.Factory(dict)
    window: Range | None = None
    pools: tuple[Pool, ...] = ()


WORDS = ["off", "no", "y", "1.30", "1e3", "0o7", "1:30", "~", "", "<<", "=", "2030-01-31", "a\n"]
TEXT = st.sampled_from(WORDS) | st.text(st.characters(exclude_categories=["Cs"]), max_size=6)
RANGES = st.fixed_dictionaries({"low": st.none() | st.integers(0, 9)})
POOLS = st.one_of(
    st.fixed_dictionaries({"vm_size": TEXT}, optional=rival)
    for rival in (
        {"counts": st.none() | st.lists(st.integers(0, 9))},
        {"range": RANGES, "children": st.just([{"vm_size": "a"}])},
    )
)
FILES = st.fixed_dictionaries(
    {},
    optional={
        "apply_mode": st.sampled_from(["off", "force"]),
        "version": TEXT,
        "ratio": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "wait": st.sampled_from(["90m", "-1.5ms"]),
        "cert_dir": st.sampled_from(["a", "../b", "/c", "$PWD/d"]),
        "memory": st.sampled_from(["0.5", "1e3", "1536Mi"]),
        "surge": st.sampled_from(["3", "25%"]),
        "gates": st.dictionaries(st.sampled_from(["Fast", "Done", "AllAlpha"]), st.booleans()),
        "tags": st.dictionaries(st.just("a") | TEXT, st.none() | TEXT, max_size=2),
        "extra": st.dictionaries(TEXT, st.none() | st.lists(TEXT | st.floats(0, 1e20)), max_size=2),
        "window": RANGES,
        "pools": st.lists(POOLS, max_size=2),
    },
)


@pytest.mark.parametrize("key_style", ["snake", "camel", "kebab"])
@given(data=FILES)
def test_round_trip(key_style, data):
    flags = FlagSet(Args, "app", key_style=key_style)
    loaded = load(flags, files={"in/c.json": json.dumps(data)})
    plain = json.loads(loaded.dump("json"))
    assert yaml.safe_load(loaded.dump("yaml")) == plain  # YAML 1.1
    assert ruamel.yaml.YAML(typ="safe", pure=True).load(loaded.dump("yaml")) == plain  # and 1.2
    Draft7Validator(json.loads(flags.docs("schema"))).validate(plain)
    for format in ("yaml", "json", "toml"):
        try:
            text = loaded.dump(format)
        except ConfigError as error:
            assert format == "toml"
            assert all("needs a null" in problem.message for problem in error.problems)
            assert "null" in json.dumps(data)
        else:
            assert load(flags, files={f"out/d.{format}": text}).config == loaded.config


@pytest.mark.parametrize(
    ("style", "key"), [("snake", "max_burst"), ("camel", "maxBurst"), ("kebab", "max-burst")]
)
def test_key_style(style, key, capsys):
    flags = app(None, {"key_style": style}, max_burst=(str, "off"), x=(int | None, None))
    assert parse(flags, capsys, "--print-config=yaml") == (0, f'{key}: "off"\nx: null\n', "")
    assert parse(flags, capsys, "--print-config=toml") == (0, f'{key} = "off"\n', "")


def test_a_deprecated_setting_is_dumped_only_if_it_is_in_use():
    flags = app(old=(Annotated[int, Flag(deprecated="why")], 1))
    assert [load(flags, *argv).dump("toml") for argv in ([], ["--old=2"])] == ["", "old = 2\n"]


def test_a_dump_is_utf8_in_any_locale():
    command = EXAMPLES / "node_pools.py", "--config", write("c.yaml", "tags: {a: é}")
    result = python(*command, "--print-config=toml", env={"PYTHONIOENCODING": "ascii"}, text=False)
    assert 'a = "é"'.encode() in result.stdout


def test_toml_offers_yaml_for_a_null(capsys):
    assert parse(app(Args), capsys, "--ratio=", "--print-config=toml") == (
        2,
        "",
        "app: 1 problem\n  ratio: needs a null, which TOML lacks; use YAML (--print-config=yaml)\n",
    )


def reloaded(flags, loaded):
    return load(flags, files={"dump.yaml": loaded.dump("yaml")}).config


def test_an_entry_that_was_deleted_from_a_default_inside_an_object():
    pool = settings("Pool", labels=(dict[str, str], attrs.Factory(lambda: {"a": "1"})))
    flags = app(pools=(Annotated[dict[str, pool], Flag(merge=True)], {}))
    loaded = load(flags, '--pools={"new": {"labels": {"a": null}}}')
    assert reloaded(flags, loaded).pools == loaded.config.pools == {"new": pool(labels={})}


def test_an_exclusive_bool_that_was_set_to_false():
    group = Flag(exclusive="g")
    flags = app(a=(Annotated[bool | None, group], None), b=(Annotated[int | None, group], 1))
    loaded = load(flags, "--a=false")
    assert attrs.astuple(reloaded(flags, loaded)) == attrs.astuple(loaded.config) == (False, 1)


def test_a_dump_holds_what_went_into_a_converter():
    flags = app(x=(str, attrs.field(default="a", converter=lambda text: f"<{text}>")))
    assert reloaded(flags, load(flags, "--x=b")).x == "<b>"


def test_a_type_whose_text_would_not_load_back_is_refused():
    class Lossy(int):
        parse = classmethod(lambda cls, text: cls(text, 16))

    with pytest.raises(ConfigError, match="x: cannot be written to a file"):
        load(app(x=Lossy), "--x=10").dump("yaml")


def test_a_dump_says_what_it_leaves_out(capsys):
    user = settings("User", password=Secret)
    flags = app(
        token=(Secret | None, None),
        unset=(Secret, Secret("default")),
        pod=(Annotated[str, Flag(key=False)], ""),
        url=(str, ""),
        users=(list[user], []),
    )
    env = {
        "APP_TOKEN": "a",
        "APP_POD": "b",
        "APP_URL": "db://u:c@h",
        "APP_USERS": '[{"password": "d"}]',
    }
    note = "out, as private or with no key, though set: token, pod, url, users[].password\n"
    for format in ("toml", "yaml", "json"):
        _, text, error = parse(flags, capsys, f"--print-config={format}", env=env)
        assert error == f"app: warning: left {note}"
        assert text.startswith("{" if format == "json" else f"# Left {note}")


def test_a_default_that_looks_like_an_unfilled_template():
    flags = app(x=(str, "<nil>"))
    assert reloaded(flags, load(flags)).x == "<nil>"


def test_a_deprecated_value_that_only_equals_its_default():
    flags = app(x=(Annotated[dict[str, Any], Flag(deprecated="why")], {"a": 1}))
    assert reloaded(flags, load(flags, "--x=a=true")).x["a"] is True
