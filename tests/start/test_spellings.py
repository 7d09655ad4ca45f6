"""Counts, separators, several exact flags, flags of one letter alone, and off flags."""

import argparse
import itertools
import json
import sys
from pathlib import Path
from typing import Annotated

import attrs
import pytest
import yaml
from manifests import pod, variables
from support import app, load, parse, problems, settings, wait_for, warnings, write

from flagkit import DeclarationError, Flag, Resource, Secret


def field(hint, default, **options):
    return Annotated[hint, Flag(**options)], default


def program(**options):
    return app(
        None,
        options,
        verbose=field(int, 0, count=True, short="v", max=30),
        loud=field(bool, True, off_flag=("--quiet", "-q")),
        cache=field(bool, True, flag=False, off_flag="--skip_cache"),
        name=field(str, "", flag=("--the_name", "--title", "-t"), short="n"),
        jobs=field(int, 1, flag=False, short="j"),
        dirs=field(list[str], ["a", "b,c"], separator=";"),
    )


# Counts


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("", 0),
        ("-vvv", 3),
        ("-v -v", 2),
        ("--verbose --verbose -verbose", 3),
        ("-vqvj4", 2),
        ("--verbose=3 -v", 4),
        ("-vv --verbose=1", 1),
        ("-v=5", 5),
        ("--verbose=99 --verbose=0 -v", 1),
    ],
)
def test_a_count(line, count):
    assert load(program(), *line.split()).config.verbose == count


@pytest.mark.parametrize("below", ["7", "null"])
def test_bare_flags_count_from_the_default_whatever_is_below(below):
    flags = app(verbose=field(int | None, 2, count=True))
    sources = {"env": {"APP_VERBOSE": below}, "files": {"a.yaml": "verbose: 9"}}
    assert load(flags, **sources).config.verbose == json.loads(below)
    loaded = load(flags, "--verbose", **sources)
    assert loaded.config.verbose == 3 and loaded.origins["verbose"].kind == "flag"


def test_where_a_count_starts():
    for default, count in [(None, 2), (attrs.NOTHING, 2), (attrs.Factory(lambda: 5), 7)]:
        flags = app(verbose=field(int | None, default, count=True, short="v"))
        assert load(flags, "-vv").config.verbose == count
    log = settings("Log", level=field(int, 0, count=True))
    assert load(app(log=(log, log(level=4))), "--log-level").config.log.level == 5


def test_bounds_are_on_the_total():
    flags = app(verbose=field(int | None, None, count=True, short="v", min=2, max=3))
    assert load(flags, "-vv").config.verbose == 2
    assert "the maximum is 3" in problems(flags, "-vvvv")[0]
    assert "the minimum is 2" in problems(flags, "-v")[0]


def test_a_validator_sees_the_total():
    checked = attrs.field(default=0, validator=attrs.validators.le(1))
    flags = app(verbose=field(int, checked, count=True, short="v"))
    assert problems(flags, "-vv") == ["flag -v: verbose: 'verbose' must be <= 1: 2"]


def test_a_reload_counts_once():
    flags = program()
    loaded = load(flags, "-vv", files={"a.yaml": "jobs: 2"})
    with loaded.watch(lambda change: None, interval=0.01) as watcher:
        write("a.yaml", "jobs: 3")
        wait_for(lambda: watcher.current.config.jobs == 3)
        assert watcher.current.config.verbose == 2


@pytest.mark.parametrize("number", ["3", "1", "-2"])
def test_a_number_after_a_count_is_refused(number):
    expected = f'flag --verbose: a value must follow "="; write --verbose={number}'
    assert problems(program(), "--verbose", number) == [expected]


def test_a_number_after_a_count_may_be_an_argument():
    loaded = load(program(allow_positionals=True), "-v", "1", "-v", "file")
    assert (loaded.config.verbose, list(loaded.positionals)) == (2, ["1", "file"])
    assert warnings(loaded) == ["flag -v: 1 is taken as an argument; or write -v=1"]


def test_a_count_adds_up_over_old_names_and_around_commands():
    run = settings("Run", tries=field(int, 0, count=True, short="t"))
    flags = app(
        None,
        {"renamed": {"chatty": "verbose", "-c": "-v"}},
        verbose=field(int, 0, count=True, short="v"),
        command=(Annotated[run | None, Flag(command=True)], None),
    )
    config = load(flags, "--chatty", "--verbose", "-c", "run", "-vtt").config
    assert (config.verbose, config.command.tries) == (4, 2)


def test_a_count_in_an_exclusive_group():
    flags = app(
        verbose=field(int | None, None, count=True, short="v", exclusive="noise"),
        quiet=field(bool, False, short="q", exclusive="noise"),
    )
    assert attrs.astuple(load(flags, "-vv", env={"APP_QUIET": "true"}).config) == (2, False)
    assert "cannot be set together" in problems(flags, "-vq")[0]


# Flags


def old_parser():
    parser = argparse.ArgumentParser()
    parser.add_argument("-v", "--verbose", action="count", default=0)
    parser.add_argument("--loud", action="store_true", default=True)
    parser.add_argument("-q", "--quiet", dest="loud", action="store_false")
    parser.add_argument("--skip_cache", dest="cache", action="store_false")
    parser.add_argument("--the_name", "--title", "-t", "-n", dest="name", default="")
    parser.add_argument("-j", dest="jobs", type=int, default=1)
    return parser


def through_a_host(flags, argv):
    return flags.parse_detailed(argv, {}, parser=argparse.ArgumentParser()).config


def through_add_to(flags, argv):
    host = argparse.ArgumentParser()
    flags.add_to(host)
    return flags.resolve(host.parse_args(argv), {}).config


def through_our_parser(flags, argv):
    return flags.resolve(flags.parser().parse_args(argv), {}).config


def directly(flags, argv):
    return flags.parse(argv, {})


@pytest.mark.parametrize("way", [directly, through_a_host, through_add_to, through_our_parser])
def test_lines_mean_what_they_mean_to_argparse(way):
    flags, old = program(), old_parser()
    parts = ["-vv", "--verbose", "-vq", "--loud", "--quiet", "--skip_cache", "-vj2"]
    parts += ["--the_name a", "--title=b", "-t c", "-nd"]
    for pair in itertools.product(parts, repeat=2):
        argv = " ".join(pair).split()
        expected, config = vars(old.parse_args(argv)), way(flags, argv)
        assert {name: getattr(config, name) for name in expected} == expected, argv
    config = way(flags, ["--verbose=12", "-v", "--the-name=x", "--no-loud", "--dirs=x;y"])
    assert attrs.astuple(config) == (13, False, True, "x", 1, ["x", "y"])


def test_flags_that_do_not_exist():
    for flag in ("--jobs=1", "--cache", "--no-cache", "--no-quiet", "--name=a"):
        assert "unknown flag" in problems(program(), flag)[0]
    assert problems(program(), "--quiet=true") == [
        "flag --quiet: takes no value; write --quiet alone"
    ]
    assert problems(program(), "--skip_cache", "true")[0].endswith("write --skip_cache alone")
    assert problems(app(jobs=field(int, attrs.NOTHING, flag=False, short="j", env=False))) == [
        "jobs: required, but not set; set -j or the key jobs"
    ]


def test_an_off_flag_may_be_the_usual_negation():
    assert not load(app(a=field(bool, True, off_flag="--no-a")), "--no-a").config.a


def test_each_flag_of_a_secret_names_its_file():
    flags = app(token=field(Secret | None, None, flag=("--token", "--key", "-k")))
    write("t", "hunter2")
    for argument in ("--token-file=t", "--key-file=t", "-kt"):
        assert load(flags, argument).config.token == Secret("hunter2")
    [problem] = problems(flags, "--key", "hunter2")
    assert "a secret cannot be a flag" in problem and "hunter2" not in problem


def test_old_flags_lead_to_off_flags_and_to_further_flags():
    flags = program(renamed={"--hush": "--quiet", "--label": "--title", "--cpus": "-j"})
    loaded = load(flags, "--hush", "--label=a", "--cpus=2")
    assert (loaded.config.loud, loaded.config.name, loaded.config.jobs) == (False, "a", 2)
    assert [warning.partition("; ")[2] for warning in warnings(loaded)] == [
        "use --quiet",
        "use --the_name",
        "use -j",
    ]


def test_the_options_bring_back_no_flags():
    snapshot = json.loads(program(sources=["env"]).docs("snapshot"))
    for setting in snapshot["settings"]:
        assert not setting["flags"] and not setting.keys() & {"counts", "off_flags", "other_flags"}


# Separators


@pytest.mark.parametrize(
    ("hint", "separator", "text", "value"),
    [
        (list[str], ";", 'a,b; "c";;d', ["a,b", ' "c"', "", "d"]),
        (list[int], " ", " 1\t2\n 3 ", [1, 2, 3]),
        (tuple[Path, ...], ":", "/a:/b c", (Path("/a"), Path("/b c"))),
        (tuple[str, int], "::", "a:b::1", ("a:b", 1)),
        (dict[str, str], ";", "a=1,2;b=x=y", {"a": "1,2", "b": "x=y"}),
    ],
)
def test_a_separator(hint, separator, text, value):
    flags = app(x=field(hint, attrs.NOTHING, separator=separator))
    for loaded in (
        load(flags, f"--x={text}"),
        load(flags, env={"APP_X": text}),
        load(flags, files={"a.json": json.dumps({"x": text})}),
    ):
        assert (loaded.config.x, warnings(loaded)) == (value, [])


def test_flags_stay_whole_if_they_are_not_split():
    flags = app(x=field(list[str], [], separator=" ", split=False))
    assert load(flags, "--x=a b", "--x=c").config.x == ["a b", "c"]
    assert load(flags, env={"APP_X": "a b\nc"}).config.x == ["a", "b", "c"]


def test_slips_with_a_separator():
    assert load(program(), "--dirs=").config.dirs == []
    loaded = load(program(), "--dirs=a;")
    assert loaded.config.dirs == ["a"]
    assert warnings(loaded) == ["flag --dirs: the separator at the end is ignored"]
    assert "the brackets are part" in warnings(load(program(), '--dirs=["a","b"]'))[0]
    assert problems(program(), "--dirs=<no value>")


@pytest.mark.parametrize(
    ("separator", "text"), [(";", "db://me:hunter;2@host"), (":", "db://me:hunter@host")]
)
def test_a_separator_never_cuts_a_password(separator, text):
    [problem] = problems(app(x=field(list[str], [], separator=separator)), f"--x={text}")
    assert "would cut in two" in problem and "hunter" not in problem


@pytest.mark.parametrize("options", [{}, {"separator": ";"}, {"split": False}])
@pytest.mark.parametrize("text", ["Authorization: hunter2", "token:hunter2", "api-key hunter2"])
def test_a_private_entry_without_its_equals_sign_is_not_echoed(options, text):
    [problem] = problems(app(x=field(dict[str, str], {}, **options)), f"--x={text}")
    assert problem.startswith('flag --x: the value has an item without "="')


@pytest.mark.parametrize("separator", [";", " ", ",", "\n"])
def test_whole_urls_are_split_and_masked(separator, capsys):
    flags = app(x=field(list[str], [], separator=separator))
    urls = ["db://a:80", "db://me:hunter@b", "db://you:hunter@c"]
    assert load(flags, "--x=" + separator.join(urls)).config.x == urls
    status, table, _ = parse(flags, capsys, "--x=" + separator.join(urls), "--print-config")
    assert status == 0 and "hunter" not in table


# What is written


@pytest.mark.parametrize("format", ["toml", "yaml", "json"])
def test_a_dump_loads_back(format, capsys):
    flags, files = program(), {"a.json": '{"dirs": ["a;b", ""]}'}
    config = load(flags, "-vvq", "--skip-cache", files=files).config
    argv = ["-vvq", "--skip-cache", "--config=a.json", f"--print-config={format}"]
    _, dump, _ = parse(flags, capsys, *argv)
    assert load(flags, files={f"dump.{format}": dump}).config == config


def test_help_and_docs(capsys):
    flags = program()
    _, help, _ = parse(flags, capsys, "--help")
    for text in [
        "  -v, --verbose[=<int>]  (default: 0)\n      (each bare flag adds 1; at most 30;",
        "  --loud, --quiet, -q  (default: true)\n      (false with --quiet or -q;",
        "  --skip_cache  (sets cache to false; cache is true by default)\n",
        "  -n, --the_name <string>\n",
        "  -j <int>  (default: 1)\n",
        '  --dirs <list of string>  (default: a;b,c)\n      (split at ";";',
    ]:
        assert text in help
    assert "--title" not in help
    assert "also `--title` or `-t`" in flags.docs("markdown")
    assert "#### `--skip_cache`" in flags.docs("markdown")
    assert r"Also: \-\-title, \-t" in flags.docs("man")
    usage = flags.parser().format_help()
    assert "--dirs STRING;..." in usage and "--the_name" in usage
    assert "--title" not in usage and "--the-name" not in usage


def test_a_resource_is_the_same_with_the_options():
    def resource(**fields):
        return Resource(settings("Spec", **fields), "example.com/v1", "Job")

    plain = resource(n=(int, 0), dirs=(tuple[str, ...], ("a", "b")), on=(bool, True))
    with_options = resource(
        n=field(int, 0, count=True),
        dirs=field(tuple[str, ...], ("a", "b"), separator=";"),
        on=field(bool, True, off_flag="--off"),
    )
    for format in ("crd", "markdown", "snapshot"):
        assert with_options.docs(format) == plain.docs(format)


# The tools

FLAGS = program()


def test_check(cli):
    def check(**container):
        return cli("check", f"{__name__}:FLAGS", write("m.yaml", yaml.safe_dump(pod(**container))))

    assert check(args=["-vvq", "--title=a"], env=variables(APP_DIRS="a;b"))[0] == 0
    status, output = check(args=["--verbose", "3"])
    assert status == 1 and "write --verbose=3" in output


@pytest.mark.parametrize(
    ("old", "new", "is_safe", "text"),
    [
        ((int, 0), field(int, 0, count=True), False, "is now a count"),
        (field(int, 0, count=True), (int, 0), False, "was a count"),
        (field(int, attrs.NOTHING, count=True), field(int, 1, count=True), False, "counted from 0"),
        (field(int, attrs.NOTHING, count=True), field(int, 0, count=True), True, ""),
        ((int, 0), field(int, 0, flag=("--y", "--x")), True, "now accepts --y"),
        (field(int, 0, flag=("--x", "-y")), (int, 0), False, "no longer accepts -y"),
        (field(int, 0, flag="--a_b"), field(int, 0, flag="--a-b"), True, ""),
        ((bool, True), field(bool, True, off_flag="-q"), True, "now accepts -q"),
        (field(bool, True, off_flag="-q"), field(bool, True, short="q"), False, "-q"),
        ((list[str], []), field(list[str], [], separator=" "), False, "now at white space"),
    ],
)
def test_diff(old, new, is_safe, text, cli, monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], "FLAGS", app(x=new))
    before = write("old.snapshot.json", app(x=old).docs("snapshot"))
    status, report = cli("diff", before, f"{__name__}:FLAGS")
    assert (status == 0) == is_safe and text in report, report


@pytest.mark.parametrize(
    ("declared", "text"),
    [
        (field(float, 0.0, count=True), "count=True is for an int"),
        (field(int | str, 0, count=True), "not for this union"),
        (field(int, 0, count=True, flag=False), "needs a flag to count"),
        (field(int, attrs.field(default="2", converter=int), count=True), "count from its default"),
        (field(str, "", separator=";"), "separator is for a list"),
        (field(list[list[str]], [], separator=";"), "separator is for a list"),
        (field(list[str], [], separator=""), "is not usable"),
        (field(dict[str, str], {}, separator="="), "choose another separator"),
        (field(int, 0, off_flag="--off"), "off_flag is for a bool"),
        (field(bool, True, off_flag="off"), "is not usable"),
        (field(bool, True, off_flag="--x"), "the flag --x twice"),
        (field(int, 0, flag=("--a_b", "--a-b")), "the flag --a-b twice"),
        (field(int, 0, flag=("-a", "--b")), "begin with a long flag"),
        (field(int, 0, flag=()), "names no flag"),
        (field(bool, False, flag=("--a", "--no-a")), "both have the flag --no-a"),
        (field(list[Secret], [], flag=False, short="s"), "it holds secrets"),
        (field(settings("Part"), attrs.NOTHING, count=True), "does not apply to a class"),
        (field(settings("Part"), attrs.NOTHING, off_flag="--a"), "does not apply to a section"),
    ],
)
def test_an_option_that_does_not_fit(declared, text):
    with pytest.raises(DeclarationError, match=text):
        app(x=declared)


@pytest.mark.parametrize(
    ("flag", "advice"),
    [("--no-colour", "write --colour=false"), ("--no-plain", "see --help")],
)
def test_advice_on_a_missing_negation_is_never_its_opposite(flag, advice):
    flags = app(x=field(bool, True, flag=("--color", "--colour"), off_flag="--plain"))
    assert problems(flags, flag) == [f"flag {flag}: unknown flag; {advice}"]
