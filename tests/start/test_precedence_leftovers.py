"""Text that came through a template, a shell or a Secret."""

import re
from pathlib import Path
from typing import Annotated, Any

import pytest
from support import app, load, problems, settings, warnings, write

from flagkit import Flag, Secret

VERBATIM = Flag(verbatim=True)


def each_source(text, env=None):
    """The arguments of `load` that give `x` this text by flag, by variable and by file."""
    yield [f"--x={text}"], {"env": env}
    yield [], {"env": {"APP_X": text, **(env or {})}}
    yield [], {"env": env, "files": {"c.toml": f"x = '{text}'"}}


@pytest.mark.parametrize("hint", [str, Path, int, re.Pattern, list[str], dict[str, Any]])
@pytest.mark.parametrize(
    "text",
    [
        "db:%!d(float64=5432)",
        "s3.%!s(<nil>)",
        "http://<no value>:80",
        "a=%!s(MISSING)",
        "a=x%!(EXTRA string=a, string=b)",
        "a=%!q(map[string]interface {}=map[])",
    ],
)
def test_an_unfilled_template(hint, text):
    for argv, sources in each_source(text):
        [problem] = problems(app(x=hint), *argv, **sources)
        assert "unfilled template" in problem


def test_an_unfilled_template_in_a_secret_is_not_echoed():
    [problem] = problems(app(x=Secret), env={"APP_X": "canary%!d(string=canary)"})
    assert "unfilled template" in problem and "canary" not in problem


@pytest.mark.parametrize("text", ["100%!", "a%!b(c)", "log <nil>\nas it is"])
def test_text_that_only_looks_like_one(text):
    assert load(app(x=str), f"--x={text}").config.x == text


@pytest.mark.parametrize("text", ["${DB_PASS}", "$(DB_PASS)", "${DB_PASS:-none}"])
def test_a_secret_that_is_a_reference(text):
    for argv, sources in list(each_source(text))[1:]:
        [problem] = problems(app(x=Secret), *argv, **sources)
        assert "nothing expands that here" in problem
    assert load(app(x=Secret), f"--x-file={write('pw', text)}").config.x == Secret(text)
    assert load(app(x=Secret), env={"APP_X": f"a{text}"}).config.x == Secret(f"a{text}")


@pytest.mark.parametrize("hint", [str, list[str], Path])
def test_a_shell_variable_stays_with_a_warning(hint):
    for argv, sources in each_source("/${POD_IP}:80", {"POD_IP": "192.0.2.1"}):
        loaded = load(app(x=hint), *argv, **sources)
        [warning] = warnings(loaded)
        assert "/${POD_IP}:80" in str(loaded.config.x) and "$(POD_IP)" in warning
    assert load(app(x=hint), "--x=/${POD_IP}:80").warnings == []


@pytest.mark.parametrize("text", ['"dev"', "'dev'"])
def test_quotes_stay_with_a_warning(text):
    results = [load(app(x=str), *argv, **s) for argv, s in list(each_source(text))[:2]]
    for loaded in results:
        assert (loaded.config.x, "no shell removed them" in warnings(loaded)[0]) == (text, True)
    assert load(app(x=str), '--x="a" or "b"').warnings == []
    assert load(app(x=list[str]), '--x="a,b"').warnings == []
    assert len(load(app(x=list[str]), "--x='a,b'").warnings) == 1


@pytest.mark.parametrize(
    ("text", "value"),
    [("tok\n", "tok"), ("tok \r\n\r\n", "tok "), ("a\nb\n", "a\nb\n")],
)
def test_line_endings_in_a_variable(text, value):
    assert load(app(x=str), env={"APP_X": text}).config.x == value
    assert load(app(x=Secret), env={"APP_X": text}).config.x == Secret(value)
    assert load(app(x=str), f"--x={text}").config.x == text


@pytest.mark.parametrize("text", ["<no value>", "${HOME}", '"a"', "a\n", "%!s(<nil>)"])
def test_verbatim(text):
    flags = app(
        x=Annotated[str, VERBATIM], y=Annotated[Secret, VERBATIM], z=Annotated[Secret, VERBATIM]
    )
    loaded = load(
        flags, f"--z-file={write('pw', text)}", env={"APP_X": text, "APP_Y": text, "HOME": "/"}
    )
    assert (loaded.config.x, loaded.config.y, loaded.config.z) == (text, Secret(text), Secret(text))
    assert loaded.warnings == []


def test_verbatim_covers_the_parts_of_a_value():
    inner = settings("Rule", text=Annotated[str, VERBATIM])
    flags = app(x=Annotated[list[str], VERBATIM], y=list[inner])
    config = load(flags, "--x=<nil>,a", '--y=[{"text": "<nil>"}]').config
    assert (config.x, config.y) == (["<nil>", "a"], [inner(text="<nil>")])


@pytest.mark.parametrize(
    ("hint", "text", "value", "warns"),
    [
        (list[str], "a,b,", ["a", "b"], True),
        (list[int], "1, 2, ", [1, 2], True),
        (dict[str, str], "a=1,", {"a": "1"}, True),
        (list[str], 'a,""', ["a", ""], False),
        (list[str], ",apps", ["", "apps"], False),
    ],
)
def test_a_comma_at_the_end(hint, text, value, warns):
    loaded = load(app(x=hint), f"--x={text}")
    assert (loaded.config.x, bool(loaded.warnings)) == (value, warns)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.toml", r'x = "C:\tools\node"'),
        ("c.yaml", r'x: "D:\bin"'),
        ("c.json", r'{"x": "C:\temp"}'),
    ],
)
def test_a_backslash_that_became_a_control_character(name, text):
    [problem] = problems(app(x=Path), files={name: text})
    assert "single quotes" in problem
