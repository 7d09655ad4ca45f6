"""Input that is easily misread, and ordinary input that must not be refused."""

import json
import math
import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import attrs
import pytest
from jsonschema import Draft7Validator
from support import app, load, mount, problems, settings, warnings, write

from flagkit import Flag, Secret, Url


@pytest.mark.parametrize(
    ("hint", "text", "value"),
    [
        (dict[str, str], "a=1 b=2", {"a": "1 b=2"}),
        (dict[str, str], "a=1;b=2", {"a": "1;b=2"}),
        (dict[str, str], "type=text/html; charset=utf-8", {"type": "text/html; charset=utf-8"}),
        (list[str], "a b c", ["a b c"]),
        (list[str], "a;b;c", ["a;b;c"]),
        (tuple[Path, ...], "/a; /b", (Path("/a; /b"),)),
    ],
)
def test_another_separator_gives_one_item_and_a_warning(hint, text, value):
    loaded = load(app(x=hint), env={"APP_X": text})
    assert loaded.config.x == value
    [warning] = warnings(loaded)
    assert "commas" in warning and "quotes" in warning
    settled = load(app(x=hint), env={"APP_X": f'"{text}"'})
    assert (settled.config.x, settled.warnings) == (value, [])


@pytest.mark.parametrize(
    ("hint", "text"),
    [
        (dict[str, str], "opts=-Da=1 -Db=2"),
        (dict[str, str], "team=a b"),
        (list[str], "a b,c"),
        (list[str], " a "),
        (list[re.Pattern], "a b"),
        (Annotated[list[str], Flag(split=False)], "a b c"),
    ],
)
def test_what_is_plainly_one_item_gets_no_warning(hint, text):
    assert load(app(x=hint), env={"APP_X": text}).warnings == []


@pytest.mark.parametrize(
    "text", ["map[name:east]", "map[]", "db-map[a:1 b:map[c:2]]", "[map[a:b]]"]
)
def test_a_table_that_a_template_printed(text):
    assert "unfilled template" in problems(app(x=str), f"--x={text}")[0]
    assert load(app(x=Annotated[str, Flag(verbatim=True)]), f"--x={text}").config.x == text


@pytest.mark.parametrize("text", ["map[string]int", "heatmap[0:5]"])
def test_other_text_with_brackets(text):
    assert load(app(x=str), f"--x={text}").config.x == text


def test_a_variable_in_another_letter_case():
    flags = app(workers=(int, 4))
    for sources in {"env": {"app_workers": "8"}}, {"files": {"a.env": "App_Workers=8"}}:
        loaded = load(flags, **sources)
        assert loaded.config.workers == 4
        assert warnings(loaded)[0].endswith("ignored, since letter case counts; write APP_WORKERS")
    assert load(flags, env={"app_workers": "8", "APP_WORKERS": "8", "app_x": "1"}).warnings == []


@pytest.mark.parametrize("format", ["toml", "yaml", "json"])
def test_infinity_loads_back(format):
    flags = app(limit=(float, math.inf), steps=(list[float], [-math.inf, 1.0]))
    text = load(flags).dump(format)
    assert load(flags, files={f"d.{format}": text}).config == load(flags).config
    Draft7Validator(json.loads(flags.docs("schema"))).validate(json.loads(load(flags).dump("json")))


def test_infinity_is_read_as_in_go():
    flags = app(x=Annotated[float, Flag(min=0)])
    for text in ("inf", "+Inf", "INFINITY"):
        assert load(flags, f"--x={text}").config.x == math.inf
    assert load(flags, files={"a.yaml": "x: .inf", "b.toml": "x = inf"}).config.x == math.inf
    assert "too low" in problems(flags, "--x=-inf")[0]
    for text in ("nan", "1e999", "+-inf", "infinit"):
        assert len(problems(flags, f"--x={text}")) == 1


def test_a_file_that_looks_like_config_is_not_skipped_in_silence():
    flags = app(x=(int, 1), log_config=(Path | None, None))
    names = ["20-site.conf", "a.INI", "a.properties", "log.cfg", ".env", "README.md"]
    mount("etc", {"10-base.yaml": "x: 2\nlog_config: log.cfg", **dict.fromkeys(names, "")})
    skipped = [warning.origin.name for warning in load(flags, "--config=etc").warnings]
    assert sorted(skipped) == ["etc/.env", "etc/20-site.conf", "etc/a.INI", "etc/a.properties"]
    mount("keys", {"x": "3", ".env": "APP_X=4"})
    assert warnings(load(flags, "--config=keys")) == [
        "file keys/.env: is not read; a .env file is read only if it is named itself"
    ]
    assert load(flags, "--config=keys", "--config=keys/.env").warnings == []


def test_a_folder_of_keys_is_not_dropped_whole():
    mount("etc", {"x": "2", "other.json": "{}"})
    assert "etc/x: is named after a setting" in problems(app(x=(int, 1)), "--config=etc")[0]


@pytest.mark.parametrize("slots", [True, False])
def test_a_post_init_sees_only_values_that_somebody_gave(slots):
    seen = set()

    @attrs.frozen(slots=slots)
    class Db:
        port: int = 5432
        backup_port: int = 5433

        def __attrs_post_init__(self):
            seen.update([self.port, self.backup_port])

    flags = app(db=(Db, Db(port=10, backup_port=10)))
    loaded = load(flags, "--db-port=20")
    assert loaded.config.db == Db(20, 10)
    loaded.dump("yaml"), flags.docs("markdown")
    assert seen <= {5432, 5433, 10, 20}


@pytest.mark.parametrize("blank", ["\n", "\r\n", "\n\n"])
def test_line_endings_alone_are_unset(blank):
    flags = app(token=(Secret | None, None), name=(str, "a"), db_password=(str, "a"))
    base = write("c.yaml", "token: t\nname: n\ndb_password: p")
    for name in ("token", "name", "db_password"):
        write(f"keys/{name}", blank)
    env = {"APP_TOKEN": blank, "APP_DB_PASSWORD": blank}
    config = load(flags, f"--config={base}", "--config=keys", env=env).config
    assert (config.token, config.name, config.db_password) == (Secret("t"), "n", "p")
    assert "file is empty" in problems(flags, "--token-file=keys/token")[0]


DOTENV = app(token=(Secret | None, None), name=(str, ""), match=(re.Pattern | None, None))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("APP_TOKEN=$hunter2", "not expanded"),
        ('APP_TOKEN="${hunter2}"', "not expanded"),
        ("export APP_NAME=a APP_TOKEN=hunter2", "several variables"),
        ("OTHER=a APP_TOKEN=hunter2", "several variables"),
        ("export APP_NAME=a OTHER=hunter2", "several variables"),
        (r'APP_MATCH="\bhunter2\b"', "single quotes"),
        (r'APP_TOKEN="hunter2\a"', "single quotes"),
    ],
)
def test_shell_syntax_in_a_dotenv_file(line, cause):
    [problem] = problems(DOTENV, files={".env": line})
    assert cause in problem and "hunter2" not in problem


def test_what_is_certain_in_a_dotenv_file():
    text = "APP_TOKEN='$PW'\nAPP_NAME=-Da=1 B=2\nAPP_MATCH='\\bfoo\\b'\nOTHER=$X"
    loaded = load(DOTENV, files={".env": text})
    assert attrs.astuple(loaded.config) == (Secret("$PW"), "-Da=1 B=2", re.compile(r"\bfoo\b"))
    assert loaded.warnings == []


@pytest.mark.parametrize("value", ["${BASE}/api", "$BASE/api", "$UNSET"])
def test_a_dotenv_file_is_not_expanded(value):
    loaded = load(DOTENV, files={".env": f"BASE=a\nAPP_NAME={value}"})
    [warning] = warnings(loaded)
    assert loaded.config.name == value
    assert ".env files are not expanded" in warning and "$(" not in warning


def test_a_backspace_in_a_pattern():
    assert "single quotes" in problems(DOTENV, files={"c.yaml": r'match: "\bfoo"'})[0]


def test_a_key_of_a_map_that_must_exist():
    flags = app(x=dict[Annotated[Path, Flag(exists=True)], int])
    assert problems(flags, "--x=missing=1") == ['flag --x: "missing" does not exist']
    assert load(flags, f"--x={write('there', '')}=1").config.x == {Path("there"): 1}


Leader = settings(
    "Leader",
    lease=(timedelta, timedelta(0)),
    labels=(dict[str, str], {}),
    lock=settings("Lock", name=(str, "")),
)


def test_a_key_with_dots():
    flags = app(None, {"renamed": {"old": "leader"}}, leader=Leader, all=(list[Leader], []))
    data = {"leader.lease": "30s", "leader": {"lock.name": "a"}, "leader.labels": {"a.b": "c"}}
    data["all"] = [{"lock.name": "b"}]
    config = load(flags, files={"c.json": json.dumps(data)}).config
    assert attrs.astuple(config.leader) == (timedelta(seconds=30), {"a.b": "c"}, ("a",))
    assert config.all[0].lock.name == "b"
    assert load(flags, files={"c.yaml": "old.lock.name: a"}).config.leader.lock.name == "a"
    schema = Draft7Validator(json.loads(flags.docs("schema")))
    assert schema.is_valid(data | {"all": []}) and not schema.is_valid({"leader.leas": "1s"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("leader.lease: 1s\nleader: {lease: 1s}", "also given on line 1"),
        ("leader.lock: {name: a}\nleader.lock.name: a", "also given on line 1"),
        ("leader.leas: 1s", 'did you mean "lease"'),
        ("leader.labels.a: b", "unknown key"),
    ],
)
def test_a_wrong_key_with_dots(text, cause):
    [problem] = problems(app(leader=Leader), files={"c.yaml": text})
    assert cause in problem


def test_a_url_with_no_host():
    for text in ("memory://", "sqs://", "tcp://:80"):
        assert str(load(app(x=Url), f"--x={text}").config.x) == text
    for scheme in ("http", "https", "ws", "wss"):
        assert "has no host" in problems(app(x=Url), f"--x={scheme}://")[0]
