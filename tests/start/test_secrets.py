"""Secrets: where they come from, and that they are never shown."""

import base64
import json
import re
import traceback
import urllib.parse
from pathlib import Path
from typing import Annotated

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import app, load, parse, problems, write

from flagkit import ConfigError, Flag, FlagSet, HostPort, Secret, Url

MARKER = "c4n4ryZq"
TOKEN = app(token=Secret)


def test_a_secret_is_not_text():
    secret = Secret(MARKER)
    assert (secret.reveal(), repr(secret)) == (MARKER, "Secret(***)")
    for show in (str, format, "%s".__mod__):
        with pytest.raises(TypeError, match=r"\.reveal\(\)"):
            show(secret)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("pw \n", "pw "),
        ("\ufeffpw\r\n", "pw"),
        ("pw\n\n", "pw"),
        ("a\nb\n\n", "a\nb\n"),
        ("~", "~"),
    ],
)
def test_from_a_file(content, value):
    write("etc/pw", content)
    assert load(TOKEN, "--token-file=etc/pw", env={"APP_TOKEN": "low"}).config.token == Secret(
        value
    )
    assert load(TOKEN, env={"APP_TOKEN_FILE": "etc/pw"}).config.token == Secret(value)
    files = {"etc/c.yaml": "token: ''\ntokenFile: pw"}
    assert load(TOKEN, files=files).config.token == Secret(value)


def test_refusals():
    write("pw", "pw")
    write("empty", "\n")
    assert problems(TOKEN, env={"APP_TOKEN": "a", "APP_TOKEN_FILE": "pw"}) == [
        "env APP_TOKEN_FILE: APP_TOKEN sets this secret too; keep one"
    ]
    assert problems(TOKEN, "--token-file=empty") == [
        "flag --token-file: the secret's file is empty"
    ]
    assert problems(TOKEN, "--token-file=pw", "--token", "pw") == [
        "flag --token: a secret cannot be a flag, since any process can read those; "
        "use --token-file, APP_TOKEN, APP_TOKEN_FILE or a config file"
    ]
    assert len(problems(app(token=Secret), "--token=pw")) == 1  # It is not also missing.
    flags = app(token=Annotated[Secret, Flag(allow_empty=True)])
    assert load(flags, "--token-file=empty").config.token == Secret("")


def picky(instance, attribute, secret):
    if secret and "!" in secret.reveal():
        raise ValueError(f"too loud: {secret.reveal()!r}, or {secret.reveal().upper()}")
    if secret and "?" in secret.reveal():
        raise KeyError(secret.reveal())


@attrs.frozen
class User:
    name: str = "u"
    password: Secret | None = attrs.field(default=None, validator=picky)


@attrs.frozen
class Args:
    workers: int = 1
    token: Secret | None = attrs.field(default=Secret(MARKER), validator=picky)
    pin: int = attrs.field(default=0, repr=False)
    keys: dict[str, Secret] = attrs.Factory(dict)
    admin: User = User()
    users: tuple[User, ...] = ()

    def __attrs_post_init__(self):
        if self.workers == 13:
            raise ValueError(f"unlucky: {self.token.reveal()} {self.admin.password.reveal()}")


FLAGS = FlagSet(Args, "app", removed={"password": "gone"})


def test_inside_objects():
    write("etc/pw", MARKER)
    text = f"users: [{{password_file: pw}}]\nkeys: {{a: {MARKER}}}\npin: 1234"
    loaded = load(FLAGS, files={"etc/c.yaml": text})
    assert loaded.config.users == (User(password=Secret(MARKER)),)
    assert json.loads(loaded.dump("json")) == {
        "workers": 1,
        "admin": {"name": "u"},
        "users": [{"name": "u"}],
    }
    assert '[{"name": "u", "password": "***"}]' in loaded.dump("table")
    assert "1234" not in loaded.dump("table")
    assert "cannot be a flag" in problems(FLAGS, "--users=[]")[0]


def test_a_validator_is_heard_but_for_the_secret():
    assert problems(FLAGS, env={"APP_TOKEN": f"{MARKER}!"}) == [
        "env APP_TOKEN: token: too loud: '***', or ***"
    ]


def test_a_short_secret_does_not_garble_other_problems():
    assert problems(FLAGS, "--workers=x", env={"APP_TOKEN": "e"}) == [
        'flag --workers: "x" is not an integer; write a whole number, such as 10'
    ]


def test_help_and_docs(capsys):
    _, text, _ = parse(FLAGS, capsys, "--help", env={"APP_TOKEN": MARKER})
    assert "APP_TOKEN or APP_TOKEN_FILE" in text
    formats = ("markdown", "man", "schema", "toml", "yaml")
    assert MARKER not in text + "".join(map(FLAGS.docs, formats))


PUNCTUATION = st.text("!?*&@`'\"\\{}[],:#%|>=- \t\x01é", max_size=3)
SECRETS = st.builds(lambda before, after: before + MARKER + after, PUNCTUATION, PUNCTUATION)
ARGV = [
    *[
        [f"--{flag}=$"]
        for flag in ("token", "tokn", "token-file", "pin", "keys", "users", "password")
    ],
    *[[f"--{flag}", "x$"] for flag in ("token", "tokn", "token-file", "password")],
    ["x$"],
    ["--", "$"],
    ["-p$"],
    ["--token $"],
    ["--workers", "--token=$"],
]
VARIABLES = ["TOKEN", "TOKN", "TOKEN_FILE", "PIN", "KEYS", "USERS", "ADMIN_PASSWORD", "PASSWORD"]
FILES = [
    *[("c.yaml", f"{key}: $") for key in ("token", "tokn", "token_file", "pin", "keys", "admin")],
    ("c.yaml", "workers: 1\ntoken:x$: 1"),
    ("c.yaml", "token=x$"),
    ("c.yaml", "token: '$'\ntoken: '$'"),
    ("c.yaml", "users:\n- password: $\n  nmae: a"),
    ("c.yaml", "users: [$]"),
    ("c.toml", "token = $"),
    ("c.toml", "token = '$'\ntoken = '$'"),
    ("c.toml", 'token = "$"'),
    ("c.json", '{"token": $}'),
    ("c.json", '{"users": [{"password": "$"}], "keys": ["$"]}'),
]


@given(
    secret=SECRETS,
    argv=st.sampled_from([[], ["--workers=13"], *ARGV]),
    variable=st.sampled_from(["ADMIN_PASSWORD", *VARIABLES]),
    file=st.sampled_from(FILES),
)
def test_the_marker_is_in_no_output(secret, argv, variable, file):
    # Text in the place of a key is a key, up to where a value could begin.
    if file[1].startswith("users: [$") or "{" in secret or (variable == "KEYS" and "=" in secret):
        secret = secret.replace(MARKER, "k=" + MARKER)
    argv = [word.replace("$", secret) for word in argv]
    env = {"APP_ADMIN_PASSWORD": secret, f"APP_{variable}": secret}
    for files in ({}, {file[0]: file[1].replace("$", secret)}):
        try:
            loaded = load(FLAGS, *argv, env=env, files=files)
            output = [loaded, loaded.warnings, loaded.origins]
            output += [loaded.dump(format) for format in ("table", "yaml", "json")]
        except ConfigError as error:
            assert (error.__context__, error.__cause__) == (None, None)
            output = [error, error.problems, traceback.format_exception(error)]
        assert MARKER.lower() not in repr(output).lower()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://app:canary@db", "postgres://app:***@db"),
        ("redis://:can/ary@x@db:6379/0", "redis://:***@db:6379/0"),
        (
            "jdbc:mysql://db/a?user=u&password=canary&b=1",
            "jdbc:mysql://db/a?user=u&password=***&b=1",
        ),
    ],
)
def test_the_password_in_a_url(url, shown, capsys):
    flags = app(a=(str, url), b=(list[str], [url]), c=(dict[str, str], {"k": url}), n=(int, 0))
    loaded = load(flags, f"--a={url}", f"--b={url}", f"--c=k={url}")
    assert loaded.config.a == url
    assert loaded.dump("table").count(shown) == parse(flags, capsys, "-h")[1].count(shown) == 3
    assert json.loads(loaded.dump("json")) == {"n": 0}
    assert shown in problems(flags, f"--n={url}")[0]
    assert "ary" not in repr([loaded, problems(flags, f"--n={'x' * 60}{url}", f"--config={url}")])
    assert "canary" not in "".join(map(flags.docs, ["markdown", "man", "schema", "toml", "yaml"]))


@pytest.mark.parametrize(
    "url",
    [
        "oci://registry:5000/app@v1",
        "docker://nginx:1@sha256:ab",
        "ssh://git@host/a",
        "http://[::1]:1/@",
    ],
)
def test_a_url_with_no_password(url):
    assert json.loads(load(app(x=str), f"--x={url}").dump("json")) == {"x": url}


def test_a_comma_in_a_password_splits_no_list():
    [problem] = problems(app(x=list[str]), "--x=db://u:can,ary@h")
    assert (
        problem
        == 'flag --x: "db://u:***@h" has a comma in a URL\'s password; put that item in quotes'
    )


@pytest.mark.parametrize(
    ("hint", "text"),
    [(int, "0x4d2"), (list[int], "1234"), (Path, "/1234"), (dict[str, int], "1234=1")],
)
@pytest.mark.parametrize(("option", "shown"), [(False, "***"), (lambda _: "<pin>", "<pin>")])
def test_any_private_repr(hint, text, option, shown):
    def refuse(instance, attribute, is_broken):
        if is_broken:
            raise ValueError(f"bad {instance.pin}")

    broken = attrs.field(default=False, validator=refuse)
    flags = app(pin=(hint, attrs.field(repr=option)), broken=(bool, broken))
    loaded = load(flags, f"--pin={text}")
    assert re.search(f"pin +{re.escape(shown)} +flag", loaded.dump("table"))
    assert "1234" not in loaded.dump("yaml") + problems(flags, f"--pin={text}", "--broken")[0]


@pytest.mark.parametrize("option", [True, repr, str])
def test_a_repr_that_hides_nothing(option):
    assert load(app(x=(int, attrs.field(default=7, repr=option)))).dump("toml") == "x = 7\n"


@pytest.mark.parametrize("secret", ["x", "0", "ex"])
def test_masking_leaves_a_message_readable(secret):
    def refuse(instance, attribute, value):
        raise ValueError(f"{value.reveal()} fails regex 100")

    flags = app(x=(Secret, attrs.field(validator=refuse)))
    assert problems(flags, env={"APP_X": secret}) == ["env APP_X: x: *** fails regex 100"]


@pytest.mark.parametrize("encode", [base64.b64encode, bytes.hex, urllib.parse.quote_from_bytes])
def test_an_encoded_secret_is_masked(encode):
    def refuse(instance, attribute, value):
        raise ValueError(str(encode(f"u:{value.reveal()}".encode())))

    secret = "a/b/c/d/e/f/g/h/"
    [problem] = problems(app(x=(Secret, attrs.field(validator=refuse))), env={"APP_X": secret})
    assert "***" in problem and len(problem) < len("env APP_X: x: ***") + 10


def test_a_value_that_the_class_makes_of_a_secret():
    header = attrs.Factory(lambda self: f"Bearer {self.token.reveal()}", takes_self=True)
    words = attrs.Factory(lambda self: [self.token.reveal()], takes_self=True)
    flags = app(
        token=Secret,
        header=(str, header),
        words=(list[str], words),
        wrapped=(str, attrs.field(converter=Secret)),
        each=(list[str], attrs.field(converter=lambda texts: list(map(Secret, texts)))),
        links=dict[str, str],
    )
    env = {"APP_TOKEN": MARKER, "APP_WRAPPED": MARKER, "APP_LINKS": f"a://h?sslpassword={MARKER}"}
    loaded = load(flags, env=env | {"APP_EACH": MARKER})
    assert "Bearer ***" in loaded.dump("table")
    assert MARKER not in loaded.dump("table") + loaded.dump("yaml")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://u:12/ter2@h/db",
        "postgres://u:/ter2@h/db",
        "https://u:7?ter2@h",
        "postgres:/u:ter2@h/d",
        "postgres://u:hun ter2@h/d",
        "u:ter2@h:80",
    ],
)
@pytest.mark.parametrize("hint", [Url, HostPort, int, int | Url, list[Url]])
def test_a_url_with_a_slip_is_refused_and_its_password_is_not_shown(hint, text):
    [problem] = problems(app(x=hint), f"--x={text}")
    assert "ter2" not in problem


@pytest.mark.parametrize(
    "text", ["https://git:8443/org/repo@v1", "postgres://h:5432/db?user=me@server"]
)
def test_a_port_is_not_a_password(text):
    assert app(x=Url).load([f"--x={text}"]).explain()["x"]["value"] == text
