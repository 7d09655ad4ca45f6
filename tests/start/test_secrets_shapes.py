"""Each shape in which a secret is masked, and what must stay in sight."""

import base64
import json
import random
import re
from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, quote_plus

import attrs
import pytest
from generated import seeds
from support import app, load, parse, problems, settings, write

from flagkit import ConfigError, DeclarationError, Flag, Resource, Secret, Url

DOCS = ["markdown", "man", "schema", "toml", "yaml", "snapshot"]


def shown(flags, text):
    return load(flags, env={"APP_X": text}).explain()["x"]["value"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("root:pw@tcp(db:3306)/x", "root:***@tcp(db:3306)/x"),
        ("root:p@w@unix(/run/my.sock)/x", "root:***@unix(/run/my.sock)/x"),
        ("root:pw@/x", "root:***@/x"),
        ("me:pw@proxy:3128", "me:***@proxy:3128"),
        ("host=db password=pw", "host=db password=***"),
        ("host=db password = 'a b=c' user=me", "host=db password = *** user=me"),
        ("password=a;b host=db", "password=*** host=db"),
        ("Server=db;Pwd=pw;", "Server=db;Pwd=***;"),
        ("Server=db; Password=my pw;User Id=me", "Server=db; Password=***;User Id=me"),
        ("Server=db;PWD={a;b=c};UID=me", "Server=db;PWD=***;UID=me"),
        ("postgres://me:123,pw@db", "postgres://me:***@db"),
        ("postgres://me:my pw@db/x", "postgres://me:***@db/x"),
        ("https://TOKEN@host/a@b", "https://***@host/a@b"),
        ("https://h/a?token=abc&page=2", "https://h/a?token=***&page=2"),
        ("https://h/a?a=1&API-Key=abc", "https://h/a?a=1&API-Key=***"),
        ('{"user": "me", "password": "pw"}', '{"user": "me", "password": ***}'),
        ("scott/pw@db:1521/x", "scott/***@db:1521/x"),
        ("https://h?auth[token]=abc", "https://h?auth[token]=***"),
        ("X-Api-Key: abc", "X-Api-Key: ***"),
        ("Authorization: Bearer abc", "Authorization: Bearer ***"),
    ],
)
def test_a_password_in_text_is_masked_and_left_out(text, masked):
    assert shown(app(x=str), text) == masked
    loaded = load(app(x=str), env={"APP_X": text})
    assert loaded.config.x == text
    assert loaded.dump("yaml") == "# Left out, as private or with no key, though set: x\n{}\n"


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@host/a.git",
        "git@host:a/b.git",
        "mailto:ops@example.com",
        "registry:5000/app:1.2@sha256:abc",
        "app:1.2@sha256:abc",
        "https://host:8443/@me",
        "mongodb://a:27017,b:27017/x?appName=a@b",
        "host=db passwords=3 tls_secret=web",
        "token=",
        "smtp://mail:587?from=ops@example.com",
        "jdbc:sqlserver://h:1433;user=me@srv;database=x",
        "jdbc:oracle:thin:@db:1521/x",
    ],
)
def test_text_with_no_password_stays(text):
    loaded = load(app(x=str), env={"APP_X": text})
    assert loaded.explain()["x"]["value"] == text
    assert json.loads(loaded.dump("json")) == {"x": text}


@pytest.mark.parametrize(
    "name", ["password", "db_password", "api_token", "apiKey", "aws_secret_access_key", "PGPASSWD"]
)
def test_a_name_makes_text_private(name, capsys):
    flags = app(**{name: (str, "hunter1")})
    loaded = load(flags, f"--{name}=hunter2")
    assert getattr(loaded.config, name) == "hunter2"
    outputs = [loaded.dump(), loaded.dump("toml"), *map(flags.docs, DOCS)]
    assert "hunter" not in repr([outputs, parse(flags, capsys, "--help")])


def test_names_that_are_no_secret():
    flags = app(
        tls_secret=(str, "web"),
        token_file=(str, "a"),
        private_key=(Path, Path("/tls.key")),
        use_token=(bool, True),
        limits=(dict[str, int], {"token": 5}),
        refresh_token=(timedelta, timedelta(hours=1)),
    )
    assert "***" not in load(flags).dump()
    assert len(json.loads(load(flags).dump("json"))) == 6


def test_the_author_has_the_last_word():
    hidden, public = Flag(private=True), Flag(private=False)
    flags = app(
        pin=(Annotated[int, hidden], 1234),
        db=Annotated[settings("Db", host=(str, "h")), hidden],
        page_token=(Annotated[str, public], "first"),
        query=(Annotated[list[str], public], ["token=a"]),
        labels=(Annotated[dict[str, str], public], {"token": "b"}),
        plain=(Annotated[str, public], attrs.field(default="c", repr=False)),
    )
    values = [row["value"] for row in load(flags).explain().values()]
    assert values == ["***", "***", "first", "token=a", "token=b", "c"]
    assert list(json.loads(load(flags).dump("json"))) == ["page_token", "query", "labels", "plain"]
    with pytest.raises(DeclarationError, match="a Secret is never shown"):
        app(x=Annotated[Secret, public])


def test_a_name_means_nothing_in_a_resource():
    spec = settings("Spec", token=(str, "first"), labels=(dict[str, str], {"password": "policy"}))
    resource = Resource(spec, "example.com/v1", "Thing")
    assert resource.write(spec()) == {"token": "first", "labels": {"password": "policy"}}
    assert "default: first" in resource.docs("crd") and "password: policy" in resource.docs("crd")


@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize("item", [str, Any])
def test_an_entry_of_a_map(item, merge):
    flags = app(x=(Annotated[dict[str, item], Flag(merge=merge)], {}))
    loaded = load(flags, "--x=Accept=a", "--x=Authorization=Bearer hunter2")
    assert loaded.config.x["Authorization"] == "Bearer hunter2"
    assert loaded.explain()["x"]["value"] == "Accept=a,Authorization=***"
    assert loaded.dump("yaml").startswith("# Left out, as private or with no key, though set: x")
    assert "hunter2" not in loaded.dump("yaml") + problems(flags, "--x=token=hunter2,b")[0]


@pytest.mark.parametrize("encode", [quote, quote_plus, json.dumps])
@pytest.mark.parametrize("secret", ["ab cd/ef!", "pässwörd", 'ab"cd\\ef'])
def test_a_derived_default_in_other_encodings(secret, encode):
    loaded = load(app(x=Secret, y=(str, derived(encode))), env={"APP_X": secret})
    assert loaded.explain()["y"]["value"].strip('"') == "***"


def test_a_url_and_an_address_in_one_list():
    config = load(app(x=list[str]), "--x=https://example.com,ops@example.com").config
    assert config.x == ["https://example.com", "ops@example.com"]


def test_a_url_is_no_path():
    for hint in (Url | Path, Path):
        [problem] = problems(app(x=hint), "--x=postgres://me:hun#ter2@db/x")
        assert "hun" not in problem
    assert problems(app(x=Path), "--x=s3://bucket") == [
        'flag --x: "s3://bucket" is a URL, and not a path'
    ]


def test_the_repr_of_a_load_has_no_values():
    assert repr(load(app(x=(str, "hunter2")))) == "<Loaded Args>"


# Each piece of a secret is easy to search for. Hard characters stand between the pieces.
PIECES = ["Zq7c4n", "Xj4ryK", "Wv9e2P"]
HARD = [*" ,;:@/#?&=%+'\"\\$(){}[]<>|*!é", "://", "  ", "123,"]


def derived(make):
    return attrs.Factory(lambda self: make(self.x.reveal()), takes_self=True)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def quoted(secret, mark):
    return mark + secret.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def shapes(secret):
    """Yield each shape's name, the fields of a class, and the data that gives `x` the secret."""
    texts = {
        "URL": f"postgres://me:{secret}@db/x",
        "Go DSN": f"root:{secret}@tcp(db:3306)/x",
        "libpq DSN": f"host=db password={quoted(secret, chr(39))} user=me",
        "ADO DSN": 'Server=db;Pwd="{}";Uid=me'.format(secret.replace('"', '""')),
        "query": "https://h/a?token=" + secret.replace("&", "%26"),
        "URL token": "https://{}@h".format(re.sub(r"[\s/?#:]", "", secret)),
    }
    for name, text in texts.items():
        yield name, {"x": (str, text)}, text
        yield name, {"x": (Url | None, None)}, text
        yield name, {"x": (int, 0)}, text
        yield name, {"x": (list[str], [text])}, ["a", text]
        yield name, {"x": (dict[str, Any], {"a": [text]})}, {"a": {"b": text}}
    yield "named setting", {"x": (Annotated[str, Flag(name="api_token", key="x")], secret)}, secret
    yield "named setting", {"x": (Annotated[str, Flag(private=True, max_length=3)], "")}, secret
    user = settings("User", db_password=str)
    yield "named setting", {"x": (list[user], [user(db_password=secret)])}, [{"dbPassword": secret}]
    for item in (str, Any, list[str]):
        entry = {"Authorization": [secret] if item == list[str] else secret}
        yield "map entry", {"x": (dict[str, item], entry)}, entry
    for hint, make in [
        (str, lambda text: "Basic " + encoded("me:" + text)),
        (str, lambda text: text.encode().hex()),
        (list[str], lambda text: ['"', text]),
        (dict[str, list[str]], lambda text: {"a": [text]}),
    ]:
        yield "derived default", {"x": Secret, "y": (hint, derived(make))}, secret


def test_no_output_holds_a_secret_of_any_shape(capsys):
    seen = Counter()
    for seed in seeds(25):
        rng = random.Random(seed)
        secret = PIECES[0] + rng.choice(HARD) + PIECES[1] + rng.choice(HARD) + PIECES[2]
        secret = rng.choice(["", "123,", "8 "]) + secret
        signs = [*PIECES, encoded("me:" + secret)[6:16], PIECES[1].encode().hex()]
        for name, fields, data in shapes(secret):
            flags = app(**fields)
            outputs = [parse(flags, capsys, "--help"), *map(flags.docs, DOCS)]
            variable = "APP_API_TOKEN" if "APP_API_TOKEN" in outputs[0][1] else "APP_X"
            text = data if isinstance(data, str) else json.dumps(data)
            file = write("c.json", json.dumps({"x": data}))
            for argv, env in ([f"--config={file}"], {}), ([], {variable: text}):
                try:
                    loaded = flags.load(argv, env)
                    outputs += [loaded, loaded.warnings, loaded.explain()]
                    outputs += map(loaded.dump, ["table", "yaml", "json"])
                    outputs += [loaded.config.x] if isinstance(loaded.config.x, Url) else []
                    seen[name] += 1
                except ConfigError as error:
                    outputs += [error, str(error)]
                    seen["refused"] += 1
            leaks = [repr(output) for output in outputs if any(s in repr(output) for s in signs)]
            assert leaks == [], (name, secret)
    assert len(seen) == 10 and min(seen.values()) >= 100, seen
