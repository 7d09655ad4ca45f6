"""Finding files, and reading them as people write and save them."""

import os
from pathlib import Path
from typing import Any

import pytest
from support import app, load, mount, problems, settings, write

Leader = settings("Leader", namespace=(str, "default"))
Args = settings(
    workers=(int, 4),
    version=(str, ""),
    dir=(Path | None, None),
    leader=(Leader, Leader()),
    extra=(dict[str, Any], {}),
)
FLAGS = app(Args)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[(f"c.{format}", text) for format in ("toml", "yaml", "json") for text in ("", " \n")],
        ("c.toml", "# only\n# comments"),
        ("c.yaml", "# only\n# comments"),
        ("c.yaml", "leader:"),
        ("c.json", '{"$schema": "app.schema.json"}'),
        ("c.yaml", "---\n---\n# nothing\n...\n"),
    ],
)
def test_sets_nothing(name, text):
    assert load(FLAGS, files={name: text}).config == Args()


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        *[("c.yaml", f"version: {text}", text) for text in ("1.30", "1:30", "0123", "off")],
        ("c.toml", "version = 1.30", "1.30"),
        ("c.json", '{"version": 1.30}', "1.30"),
        ("C.JSON", '\ufeff{\r\n"Version": "é"\r\n}\r\n', "é"),
        ("C.Toml", '\ufeffVERSION = """a\r\nb"""\r\n', "a\nb"),
        ("config", "\ufeff---\r\n---\r\nversion : é  \r\n---\r\n", "é"),
        ("c.yaml", "version: !!str null", "null"),
        ("c.yaml", "extra: {a: &v x}\nversion: *v", "x"),
        ("c.yaml", "extra: &b {version: a}\n<<: *b", "a"),
        ("c.yaml", "extra: &b {version: a}\nversion: b\n<<: [*b]", "b"),
    ],
)
def test_text_stays_as_written(name, text, version):
    assert load(FLAGS, files={name: text}).config.version == version


NOT_UTF8 = ": is not UTF-8 text (UTF-16 or Windows-1252, perhaps); save it as UTF-8"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.yaml", "\nworkres: 2", ':2: unknown key "workres"; did you mean "workers"?'),
        (
            "c.yaml",
            "other.namespace: a",
            ':1: unknown key "other.namespace"; did you mean "namespace", nested under "leader"?',
        ),
        ("c.toml", "[leader]\nzzz = 1", ': leader: unknown key "zzz"; the keys here are namespace'),
        (
            "c.yaml",
            "workers: 1\n\nworkers: 2",
            ':3: the key "workers" is given twice, on lines 1 and 3; keep one',
        ),
        ("c.json", '{"workers": 1, "workers": 2}', ': the key "workers" is given twice; keep one'),
        (
            "c.yaml",
            "workers: 1\nWorkers: 1",
            ':2: Workers: this key is also given as "workers" on line 1; keep one',
        ),
        (
            "c.toml",
            "workers = true",
            ': workers: "true" is not an integer; write a whole number, such as 10',
        ),
        (
            "c.toml",
            "version = 0o644",
            ": version: TOML would change how this is spelled; put it in quotes",
        ),
        ("c.yaml", "workers: [1]", ":1: workers: expected int, but found a list"),
        (
            "c.yaml",
            "leader: x",
            ":1: leader: expected a table of settings, but found a single value",
        ),
        ("c.yaml", "- a", ":1: expected keys with their values, but found a list"),
        (
            "c.yaml",
            "workers: 1\n---\nworkers: 2",
            ":3: holds a second document; put it in a file of its own",
        ),
        (
            "c.yaml",
            "workers: {{ .Values.n }}",
            ":1: a key is not text; is this an unrendered {{ template }}?",
        ),
        ("c.yaml", "workers: 1".encode("utf-16"), NOT_UTF8),
        ("c.json", '{"workers": 1}'.encode("utf-16-le"), NOT_UTF8),
        ("c.toml", 'version = "é"'.encode("cp1252"), NOT_UTF8),
    ],
)
def test_problem(name, text, message):
    assert problems(FLAGS, files={name: text}) == [f"file {name}{message}"]


@pytest.mark.parametrize(
    ("name", "text", "clue"),
    [
        ("c.yaml", "leader:\n\tnamespace: a", "indent with spaces"),
        ("c.toml", "\nversion = 30s", "line 2"),
        ("c.toml", "version = abc", "needs quotes"),
        ("c.toml", "workers = 1\nworkers = 2", "given twice"),
        ("c.json", '{"workers": 1,}', "line 1, column 1"),
        ("c.json", '{"workers": 1,\n}', "trailing comma"),
        ("c.json", '// mine\n{"workers": 1}', "a comment"),
        ("c.json", '{"version": \u201c1\u201d}', "typographic quotes"),
        ("c.yaml", "```yaml\nworkers: 1\n```", "Markdown fence"),
        ("c.yaml", "version:\xa01\nworkers: 1", "no-break space"),
        ("c.yaml", "leader:\n\xa0\xa0namespace: a", "no-break space"),
        ("c.toml", "workers = 1\rversion = ''\r", "CR alone"),
        ("c.toml", r'dir = "C:\Users"', "single quotes"),
        ("c.yaml", "<<: {workers: 1}\n<<: {workers: 2}", "write <<: [*a, *b]"),
        ("c.conf", "workers = 1", "read as YAML"),
    ],
)
def test_a_syntax_error_names_its_cause(name, text, clue):
    [problem] = problems(FLAGS, files={name: text})
    assert clue in problem


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "c.yaml",
            "extra: {a: off, b: '1', c: 1.30, d: [~, True, 0o10, 010, 1_0], e: , 2: 2030-01-31}",
            {"a": "off", "b": "1", "c": 1.3, "d": [None, True, 8, 10, "1_0"], "2": "2030-01-31"},
        ),
        ("c.toml", "[extra]\na = 1_0.5\nb = '1'\nc = -inf", {"a": 10.5, "b": "1", "c": -1e999}),
    ],
)
def test_free_form(name, text, expected):
    assert repr(load(FLAGS, files={name: text}).config.extra) == repr(expected)


def test_a_file_that_does_not_parse_is_not_said_to_lack_a_setting():
    flags = app(workers=int)
    assert len(problems(flags, files={"c.json": '{"workers": 1,}'})) == 1
    assert len(problems(flags, "--config=absent.json")) == 2


def test_which_files_are_read():
    for number in (1, 2, 3):
        write(f"{number}.yaml", f"workers: {number}\nextra: {{from: {number}}}")
    write("4.yaml", "workers: 4")
    flags = app(Args, {"optional_files": ["absent.yaml", Path("1.yaml")]})
    env = {"APP_CONFIG": "2.yaml, 4.yaml"}
    assert load(flags).config.workers == 1
    assert load(flags, env=env).config == Args(workers=4, extra={"from": 2})
    assert load(flags, "--config=4.yaml", env=env).config == Args(workers=4)
    assert load(flags).dump("table").endswith("\nskipped absent.yaml (not found)\nread 1.yaml\n")
    assert problems(flags, "--config=absent.yaml", "--config=") == [
        "flag --config: the path is empty; name a file or a directory",
        "file absent.yaml: cannot be read: No such file or directory",
    ]


def test_config_flag():
    write("c.yaml", "workers: 1")
    flags = app(Args, {"config_flag": "settings"})
    assert load(flags, "--settings=c.yaml").config.workers == 1
    assert load(flags, env={"APP_SETTINGS": "c.yaml"}).config.workers == 1
    assert load(app(None, {"config_flag": None}, config=str), "--config=x").config.config == "x"


def test_a_mounted_directory():
    files = {
        "b.TOML": "workers = 2",
        "a.yml": "workers: 1\ndir: certs",
        ".c.yaml": "x",
        "n.txt": "x",
    }
    mount("etc", files)
    assert load(FLAGS, "--config=etc").config == Args(workers=2, dir=Path.cwd() / "etc/certs")
    mount("etc", {"n.txt": "x"})
    assert problems(FLAGS, "--config=etc")[0].startswith("file etc/n.txt: no setting has this name")


def test_a_path_can_be_relative_to_the_working_directory():
    assert load(FLAGS, files={"etc/c.yaml": "dir: $PWD/certs"}).config.dir == Path("certs")


def test_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"workers: 7")
    os.close(writer)
    assert load(FLAGS, f"--config=/dev/fd/{reader}").config.workers == 7
    os.close(reader)


def test_a_path_in_a_pipe_is_relative_to_the_current_folder():
    reader, writer = os.pipe()
    os.write(writer, b"dir: data")
    os.close(writer)
    assert load(FLAGS, f"--config=/dev/fd/{reader}").config.dir == Path("data")
    os.close(reader)
    with open(write("etc/c.yaml", "dir: data")) as file:  # As with `--config=/dev/stdin < c.yaml`.
        assert load(FLAGS, f"--config=/dev/fd/{file.fileno()}").config.dir == Path("data")


def test_free_form_text_that_is_almost_a_number():
    assert load(FLAGS, files={"c.yaml": "extra: {sha: 52e1234}"}).config.extra == {"sha": "52e1234"}
    config = load(FLAGS, files={"c.toml": "extra = {a = -nan, b = +nan}"}).config
    assert repr(config.extra) == "{'a': nan, 'b': nan}"


def test_a_place_for_anchors():
    flags = app(x_forwarded_for=(bool, False), leader=(Leader, Leader()))
    text = "x-leader: &shared {namespace: a}\nleader: *shared\nx-forwarded-for: true"
    config = load(flags, files={"c.yaml": text}).config
    assert (config.x_forwarded_for, config.leader.namespace) == (True, "a")
    assert len(problems(flags, files={"c.yaml": "x-forwarded-fro: 1\nleader: {x-a: 1}"})) == 2
