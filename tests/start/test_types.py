"""What each type reads, and that what is written reads back."""

import enum
import pickle
import re
import uuid
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Interface
from pathlib import Path
from typing import Annotated, Any, Literal, NewType
from zoneinfo import ZoneInfo

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import app, load, problems, warnings

from flagkit import FeatureGates, Flag, Gate, HostPort, IntOrPercent, Quantity, Selector, Url


class Mode(enum.Enum):
    OFF = "off"
    ON = "on"
    FORCE = "force"


class Level(enum.IntEnum):
    DEBUG = 10
    INFO = 20


@attrs.frozen
class Endpoint:
    host: str
    port: int

    @classmethod
    def parse(cls, text):
        host, colon, port = text.rpartition(":")
        if not colon:
            raise ValueError("needs a port")
        return cls(host, int(port))

    def __str__(self):
        return f"{self.host}:{self.port}"


class Gates(FeatureGates):
    Fast = Gate("alpha", default=False, help="Go fast.")
    Safe = Gate("beta", default=True)
    Done = Gate("ga", default=True, locked=True)
    Old = Gate("deprecated", default=False)


READS = [
    (bool, " YES ", True),
    (int, "1e+06", 1000000),
    (int, "1.234567e+06", 1234567),
    (int, "9.007199254740993e15", 9007199254740993),
    (int, "0o644", 420),
    (int, "0e999999999999", 0),
    (str, " a b ", " a b "),
    (timedelta, "-5s", timedelta(seconds=-5)),
    (Mode, "FORCE", Mode.FORCE),
    (Mode, "false", Mode.OFF),
    (Level, "info", Level.INFO),
    (Literal["a", "A"], "A", "A"),
    (Literal[1, 2], "2", 2),
    (NewType("Port", int), "80", 80),
    (Path, "a/b", Path("a/b")),
    (list[str], "a,b c", ["a", "b c"]),
    (list[str], "a, b c", ["a", "b c"]),
    (list[str], '"tier in (web,db)",app=x', ["tier in (web,db)", "app=x"]),
    (list[str], '["a,b", 1.30]', ["a,b", "1.30"]),
    (list[str], "[::1]:80,[::2]", ["[::1]:80", "[::2]"]),
    (list[list[int]], "[[1], [2, 3]]", [[1], [2, 3]]),
    (tuple[str, int], "a,1", ("a", 1)),
    (Sequence[int], "1,2", (1, 2)),
    (frozenset[Mode], "on,on,off", frozenset({Mode.ON, Mode.OFF})),
    (Mapping[int, timedelta], "1=1s", {1: timedelta(seconds=1)}),
    (dict[str, str], 'a=x"y', {"a": 'x"y'}),
    (
        dict[str, str],
        "example.com/team=a,HTTP_PROXY=b,myKey=c",
        {"example.com/team": "a", "HTTP_PROXY": "b", "myKey": "c"},
    ),
    (
        dict[str, Any],
        "a=1,b=off,c=1.5,d=true,e=",
        {"a": 1, "b": "off", "c": 1.5, "d": True, "e": ""},
    ),
    (IPv4Address | IPv6Address, "::1", IPv6Address("::1")),
    (re.Pattern[str], "^a+$", re.compile("^a+$")),
    (datetime, "2030-01-31T09:00:00.5Z", datetime(2030, 1, 31, 9, 0, 0, 500000, timezone.utc)),
    (HostPort, ":8080", HostPort("", 8080)),
    (HostPort, "[::1]:0", HostPort("::1", 0)),
    (Url, "file:///a", Url.parse("file:///a")),
    (uuid.UUID, "0" * 31 + "A", uuid.UUID(int=10)),
    (Decimal, "0.10", Decimal("0.10")),
    (ZoneInfo, "Europe/Berlin", ZoneInfo("Europe/Berlin")),
    (time, "09:30", time(9, 30)),
    (bytes, "aGk=", b"hi"),
    (Selector, '{"matchLabels": {"a": 1.30}}', Selector.parse("a=1.30")),
    (Endpoint, "db:5432", Endpoint("db", 5432)),
    (Quantity, " 0.5Gi ", Quantity.parse("512Mi")),
    (Annotated[int, Flag(min=1, max=3)] | None, "3", 3),
    (Annotated[IntOrPercent, Flag(max="50%")], "70", IntOrPercent(70)),
    (Gates, "Safe=false,AllAlpha=true", Gates(Fast=True, Safe=False)),
]


@pytest.mark.parametrize(("hint", "text", "value"), READS)
def test_every_source_reads_alike(hint, text, value):
    flags = app(x=hint)
    assert load(flags, f"--x={text}").config.x == value
    assert load(flags, env={"APP_X": text}).config.x == value
    if hint is not Path:
        assert load(flags, files={"c.toml": f"x = '{text}'"}).config.x == value


REFUSALS = [
    (bool, "flase", '"flase" is not a boolean; write true or false'),
    (int, "1.5", '"1.5" is not an integer; write a whole number, such as 10'),
    (int, "010", '"010" is ambiguous with its leading zero; write 10, or 0o10 for octal'),
    (int, "1e19", '"1e19" does not fit in a 64-bit integer'),
    (float, "nan", '"nan" is not a finite number'),
    (timedelta, "30", '"30" has no unit; write 30s'),
    (timedelta, "1d", '"1d" is not a Go duration; write 24h'),
    (timedelta, "1h 30m", '"1h 30m" is not a Go duration; write 1h30m'),
    (timedelta, "9ns", '"9ns" is less than a microsecond; write 1us or 0s'),
    (Mode, "froce", '"froce" is not a choice; write off, on or force'),
    (Level, "10", '"10" is not a choice; write DEBUG or INFO'),
    (Path, "", "the path is empty; write . for the current folder"),
    (str, "<nil>", '"<nil>" is an unfilled template; give the chart a value'),
    (list[str], "<no value>", '"<no value>" is an unfilled template; give the chart a value'),
    (Endpoint, "db", '"db": needs a port'),
    (Annotated[int, Flag(min=1)], "0", '"0" is too low; the minimum is 1'),
    (Annotated[timedelta, Flag(max="1m")], "61s", '"61s" is too high; the maximum is 1m'),
    (list[Annotated[int, Flag(max=1)]], "1,2", 'x[1]: "2" is too high; the maximum is 1'),
    (list[str], '["a", null]', "x[1]: expected string, but found null"),
    (tuple[str, int], "a", "expected (string, int), but found 1 item"),
    (IntOrPercent, "-1", '"-1" is negative; write 0 or more'),
    (Annotated[IntOrPercent, Flag(max="50%")], "70%", '"70%" is too high; the maximum is 50%'),
    (Gates, "Done=false", "the gate Done is locked to true; leave it out"),
    (Gates, "Fsat=true", 'unknown gate "Fsat"; did you mean Fast?'),
    (Gates, "Fast=x,Fast=true", 'x[Fast]: "x" is not a boolean; write true or false'),
]


@pytest.mark.parametrize(("hint", "text", "message"), REFUSALS)
def test_refusal(hint, text, message):
    assert problems(app(x=hint), f"--x={text}") == [f"flag --x: {message}"]


@pytest.mark.parametrize(
    ("hint", "text", "clue"),
    [
        (list[str], "[a b]", 'write a,b or ["a", "b"]'),
        (list[str], "a\nb", "more than one line"),
        (dict[str, str], "map[a:b]", "unfilled template"),
        (dict[str, str], "a=1,b", 'without "="'),
        (dict[str, int], '{"a": 1, "a": 2}', "given twice"),
        (list[re.Pattern], "a,,b", "would match everything"),
        (list[re.Pattern], "[a b]", 'write a,b or ["a", "b"]'),
        (list[Selector], " ", "would match everything"),
        (re.Pattern, "(", "not a regular expression"),
        (re.Pattern, "[[:alpha:]]", "POSIX class"),
        (IPv4Network, "10.0.0.1/8", "host bits"),
        (HostPort, "8080", "write :8080"),
        (HostPort, "::1:80", "[::1]:443"),
        (HostPort, "a:65536", "above 65535"),
        (HostPort, "http://a:80", "is a URL"),
        (Url, "example.com:80", "https://example.com"),
        (Url, "https:///a", "no host"),
        (Url, "db://u:can/ary@h", '"db://u:***@h" has a host or a port'),
        (uuid.UUID, "1_" + "0" * 30, "not a UUID"),
        (Decimal, "NaN", "not a finite decimal"),
        (ZoneInfo, "../etc", "not a time zone"),
        (ZoneInfo, "Europe", "not a time zone"),
        (time, "0930", "09:00"),
        (bytes, "hello!", "not base64"),
        (Selector, '{"app": "web"}', "the keys here are matchLabels and matchExpressions"),
        (Selector, '{"matchLabels": {"a": "b,c=d"}}', "not a label's value"),
        (Selector, '{"matchExpressions": [{"key": "a", "operator": "In"}]}', "needs values"),
        (Selector, '{"matchExpressions": [{"key": "a"}]}', "needs a key and an operator"),
        (date, "31/01/2030", "2030-01-31"),
    ],
)
def test_refusal_names_the_cause(hint, text, clue):
    [problem] = problems(app(x=hint), f"--x={text}")
    assert clue in problem


@pytest.mark.parametrize("hint", [int, Path, Mode, timedelta, Selector])
def test_empty_is_none_for_other_than_text(hint):
    assert load(app(x=hint | None), "--x=").config.x is None
    assert load(app(x=hint | None), files={"c.json": '{"x": ""}'}).config.x is None


def test_tilde_is_the_home_of_the_given_environment():
    assert load(app(x=Path), "--x=~/a", env={"HOME": "/home/op"}).config.x == Path("/home/op/a")


def quantities():
    numbers = st.decimals(-(10**12), 10**12, places=4).map("{:f}".format)
    suffixes = st.sampled_from(["", "n", "m", "k", "E", "Ki", "Gi", "Ei", "e3", "e-7", "e30"])
    return st.builds(lambda number, suffix: Quantity.parse(number + suffix), numbers, suffixes)


TEXT = st.text(st.characters(exclude_categories=["Cs"]))
WORD = st.text(' abc,"=[]{}', max_size=5)
INTS = st.integers(-(2**63), 2**63 - 1)
TERMS = st.sampled_from(["a", "!b", "c=1", "c!=", "d in (x,,y)", "e.io/f notin (z)", "g>3"])
FREE = st.recursive(
    st.none() | st.booleans() | INTS | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
STRATEGIES = [
    (bool, st.booleans()),
    (int, INTS),
    (float, st.floats(allow_nan=False, allow_infinity=False)),
    (str, TEXT | st.sampled_from(["off", "1.30", "no", "~", "null", "0123", "1:30", "a\nb\n"])),
    (timedelta, st.timedeltas(timedelta(hours=-2562047), timedelta(hours=2562047))),
    (Mode, st.sampled_from(Mode)),
    (Level, st.sampled_from(Level)),
    (Literal["no", "1.0", 3], st.sampled_from(["no", "1.0", 3])),
    (Path, st.from_regex(r"/?[a-z.]+(/[a-z~$é]+)*", fullmatch=True).map(Path)),
    (IPv4Address, st.ip_addresses(v=4)),
    (IPv4Network, st.ip_addresses(v=4).map(lambda a: IPv4Network((a, 20), strict=False))),
    (IPv6Interface, st.ip_addresses(v=6).map(lambda a: IPv6Interface((a, 64)))),
    (re.Pattern, st.text("abc.*\\d|", min_size=1).map(re.escape).map(re.compile)),
    (datetime, st.datetimes(timezones=st.sampled_from([None, timezone(timedelta(hours=-3))]))),
    (date, st.dates()),
    (time, st.times()),
    (uuid.UUID, st.uuids()),
    (Decimal, st.decimals(allow_nan=False, allow_infinity=False, places=3)),
    (ZoneInfo, st.sampled_from(["UTC", "Asia/Tokyo"]).map(ZoneInfo)),
    (bytes, st.binary(min_size=1)),
    (HostPort, st.builds(HostPort, st.sampled_from(["", "a.b", "::1"]), st.integers(0, 65535))),
    (Url, st.from_regex(r"[a-z]+://a(:[0-9]{1,4})?/[!-?]*", fullmatch=True).map(Url.parse)),
    (Endpoint, st.builds(Endpoint, st.text("abc"), st.integers(0, 9999))),
    (Quantity, quantities()),
    (IntOrPercent, st.builds(IntOrPercent, st.integers(0, 2**31 - 1), st.booleans())),
    (Selector, st.lists(TERMS, min_size=1).map(",".join).map(Selector.parse)),
    (Gates, st.builds(Gates, Fast=st.booleans(), Safe=st.booleans(), Old=st.booleans())),
    (list[str], st.lists(WORD)),
    (tuple[int, ...], st.lists(INTS).map(tuple)),
    (set[Mode], st.sets(st.sampled_from(Mode))),
    (dict[str, str], st.dictionaries(WORD, WORD)),
    (dict[str, Any], st.dictionaries(TEXT, FREE, max_size=3)),
]


@pytest.mark.parametrize(("hint", "values"), STRATEGIES, ids=lambda v: getattr(v, "__name__", ""))
@given(data=st.data())
def test_formatting_then_parsing_returns_the_value(hint, values, data):
    value = data.draw(values)
    source = app(x=(hint, value)).load()
    flags = app(x=hint)
    for format in ("yaml", "json"):
        assert load(flags, files={f"a/c.{format}": source.dump(format)}).config.x == value
    if hint not in (str, dict[str, Any]):  # the table shows a value as a flag would take it
        shown = source.dump("table").split("\n")[0].removeprefix("x  ").removesuffix("  default")
        assert load(flags, f"--x={shown}").config.x == value


@pytest.mark.parametrize(
    "make",
    [
        lambda: Quantity.parse("1Gi"),
        lambda: IntOrPercent.parse("25%"),
        lambda: Selector.parse("a in (b,c)"),
        lambda: HostPort.parse("a:1"),
        lambda: Url.parse("https://a"),
        lambda: Gates.parse("Fast=true"),
        lambda: Gate("alpha", default=True),
    ],
)
def test_kubernetes_types_are_values(make):
    assert pickle.loads(pickle.dumps(make())) == make()
    assert len({make(), make()}) == 1
    with pytest.raises(AttributeError):
        make().value = 1


def test_arithmetic_is_exact():
    q = Quantity.parse
    assert q("0.1") + q("0.2") == q("300m")
    assert str(q("1Gi") - q("512Mi") * 3) == "-512Mi"
    assert q("1G") < q("1Gi") == q("1073741824")
    assert IntOrPercent.parse("10%") < IntOrPercent.parse("25%") != IntOrPercent.parse("25")
    with pytest.raises(TypeError):
        assert IntOrPercent.parse("10%") < IntOrPercent.parse("25")


def test_gates_merge_across_sources_and_warn():
    files = {"c.yaml": "gates:\n  Fast: true\n  Safe: false\n  Done:"}
    loaded = load(app(gates=Gates), "--gates=Old=true", env={"APP_GATES": "Safe=t"}, files=files)
    assert loaded.config.gates == Gates(Fast=True, Old=True)
    assert loaded.config.gates.Fast is True
    assert warnings(loaded) == [
        "flag --gates: the gate Old is deprecated and will go; leave it out"
    ]
    assert load(app(gates=Gates)).config.gates == Gates()


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        (r"^tmp-\d{1,3}$", [r"^tmp-\d{1,3}$"]),
        ("a,b", ["a", "b"]),
        ("[0,1]", ["[0,1]"]),
        ('["[a]", ""]', ["[a]", ""]),
        ("(a,b)+ , [],]x,y", ["(a,b)+ ", "[],]x", "y"]),
        (r"a\(,b\)", [r"a\(", r"b\)"]),
        ("x[(],y{,z", ["x[(]", "y{", "z"]),
        ('"a,b",^ERROR ', ["a,b", "^ERROR "]),
    ],
)
def test_a_comma_in_brackets_does_not_split_patterns(text, patterns):
    assert [p.pattern for p in load(app(x=list[re.Pattern]), f"--x={text}").config.x] == patterns


def test_a_pattern_keeps_its_spaces():
    flags = app(x=re.Pattern, y=dict[str, re.Pattern], z=re.Pattern | None)
    loaded = load(flags, "--x=^ERROR ", "--y=a=(b,c=d) ", env={"APP_Z": " "})
    config = loaded.config
    assert (config.x.pattern, config.y["a"].pattern, config.z.pattern) == (
        "^ERROR ",
        "(b,c=d) ",
        " ",
    )
    for format in ("toml", "yaml", "json"):
        assert load(flags, files={f"d.{format}": loaded.dump(format)}).config == config
    assert load(app(x=re.Pattern), files={"c.yaml": "x: |\n  ^a$\n"}).config.x.pattern == "^a$"


def test_selectors_in_a_list():
    def read(*argv):
        return [str(selector) for selector in load(app(x=list[Selector]), *argv).config.x]

    assert read('--x="app=web,tier=db"') == ["app=web,tier=db"]
    assert read("--x=app=web", "--x=tier in (a,b)") == ["app=web", "tier in (a,b)"]
    assert read('--x="app=web","tier=db"') == ["app=web", "tier=db"]
    for hint in (list[Selector], dict[str, Selector]):
        assert "ambiguous" in problems(app(x=hint), "--x=app=web,tier=db")[0]


def test_an_enums_alias_is_read():
    level = enum.IntEnum("Level", [("WARN", 30), ("WARNING", 30)])
    loaded = load(app(x=level), "--x=warning")
    assert (loaded.config.x, loaded.dump("toml")) == (level.WARN, 'x = "WARN"\n')


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("5000000000", "Go reads it as nanoseconds, so write 5s"),
        ("3e+11", "Go reads it as nanoseconds, so write 5m"),
        ("5000000", "Go reads it as nanoseconds, so write 5ms, or 5000000s for seconds"),
    ],
)
def test_the_advice_on_a_duration_fits_its_size(text, advice):
    assert problems(app(x=timedelta), f"--x={text}") == [
        f'flag --x: "{text}" has no unit; {advice}'
    ]


def test_a_url_and_its_parts():
    url = load(app(x=Url), "--x=Postgres://app:canary@[::1]:5432/db?a=1").config.x
    assert (url.scheme, url.host, url.port, url.path) == ("postgres", "::1", 5432, "/db")
    assert "canary" in str(url) and "canary" not in repr(url)


def test_a_selector_as_a_table():
    text = """x:
      matchLabels: {app: web}
      matchExpressions:
      - {key: tier, operator: NotIn, values: [b, a]}
      - {key: canary, operator: DoesNotExist}
    """
    selector = load(app(x=Selector), files={"c.yaml": text}).config.x
    assert selector == Selector.parse("app=web,tier notin (a,b),!canary")


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (int, None),
        (bool, None),
        (list[int], None),
        (Url, None),
        (str, "null"),
        (list[str], ["null"]),
    ],
)
def test_null_as_a_flag_or_a_variable(hint, value):
    flags = app(x=hint | None)
    assert load(flags, "--x=null").config.x == load(flags, env={"APP_X": "null"}).config.x == value
    assert value or len(problems(app(x=hint), "--x=null")) == 1


@pytest.mark.parametrize("table", ["matchLabels:\n    app:", "matchLabels:"])
def test_a_blank_in_a_selectors_table_does_not_match_everything(table):
    [problem] = problems(app(x=Selector), files={"c.yaml": f"x:\n  {table}\n"})
    assert "would match too much" in problem


def test_a_pattern_does_not_make_python_warn():
    assert app(x=re.Pattern).load(["--x=[[a]"]).config.x.fullmatch("[")
