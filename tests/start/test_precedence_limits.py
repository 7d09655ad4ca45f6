"""Any input gives a value or a short problem, and never another exception."""

import contextlib
import os
import re
import shutil
from datetime import datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv6Network
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import app, flagkit, load, problems, settings, write
from test_commands import FLAGS as COMMANDS

from flagkit import (
    ConfigError,
    FeatureGates,
    Flag,
    Gate,
    HostPort,
    IntOrPercent,
    Quantity,
    Secret,
    Selector,
    Url,
)


class Gates(FeatureGates):
    A = Gate("alpha")


Item = settings("Item", n=(int, 0), s=(Secret | None, None))
TYPES = {
    "b": Annotated[bool, Flag(short="b")],
    "i": Annotated[int, Flag(short="i")],
    "f": float,
    "s": str,
    "d": timedelta,
    "t": datetime,
    "p": Path,
    "n": IPv6Network,
    "q": Quantity,
    "c": IntOrPercent,
    "e": Selector,
    "g": Gates,
    "l": list[str],
    "m": Annotated[dict[str, int], Flag(merge=True)],
    "x": dict[str, Any],
    "o": list[Item],
    "k": Secret,
    "hp": HostPort,
    "url": Url,
    "id": UUID,
    "dec": Decimal,
    "tz": ZoneInfo,
    "at": time,
    "raw": bytes,
    "re": list[re.Pattern],
    "any": int | bool | timedelta | Path,
    "sec": Annotated[timedelta, Flag(unit="s")],
    "un": Annotated[dict[str, int], Flag(split=False)],
    "tag": settings("A", kind=Literal["a"]) | settings("B", kind=Literal["b"]),
    "u": Item,
}
FLAGS = app(
    None,
    {"renamed": {"j": "i", "v": "u"}, "removed": {"z": "gone"}},
    **{name: (hint | None, None) for name, hint in TYPES.items()},
)
TARGET = f"{__file__}:FLAGS"


def laughs(inner):
    lines = (f"  a{n}: &a{n} {inner.replace('@', f'*a{n - 1}')}\n" for n in range(1, 30))
    return "x:\n  a0: &a0 {k: v}\n" + "".join(lines)


TOO_MUCH = {
    "aliases": ("c.yaml", laughs("[@, @, @, @]"), "500,000 values"),
    "merge keys": ("c.yaml", laughs("{<<: [@, @, @, @]}"), "500,000 values"),
    "aliased text": ("c.yaml", f"s: &a {'x' * 2**20}\nl: [{'*a,' * 40}]", "32 MiB"),
    "aliased depth": ("c.yaml", laughs("[[[@]]]"), "64 levels"),
    "a cycle": ("c.yaml", "x: &a {a: *a}", "no anchor"),
    "a tag": ("c.yaml", "s: !!python/object/apply:os.getcwd []", "tag"),
    "deep YAML": ("c.yaml", "x: " + "[" * 10**6, "64 levels"),
    "deep JSON": ("c.json", "[" * 10**5, "64 levels"),
    "deep TOML": ("c.toml", "x = " + "[" * 10**6, "64 levels"),
    "a dotted key": ("c.toml", "x" + ".a" * 10**5 + " = 1", "64 levels"),
    "dotted keys": (
        "c.toml",
        "".join(f"k{n}{'.a' * 60}=1\n" for n in range(2000)),
        "100,000 parts",
    ),
    "many keys": ("c.yaml", "a:\n" * 500_001, "500,000 values"),
    "many values": ("c.json", '{"l": [' + "1," * 10**6 + "1]}", "500,000 values"),
    "large YAML": ("c.yaml", "#" * (4 * 2**20 + 1), "4 MiB"),
    "large TOML": ("c.toml", "#" * (2**20 + 1), "1 MiB"),
    "a TOML number": ("c.toml", "i = " + "9" * 10**4, "1,000 characters"),
    "a hex number": ("c.toml", "i = 0x" + "f" * 10**4, "1,000 characters"),
    "a free number": ("c.json", '{"x": {"a": ' + "9" * 10**4 + "}}", "1,000 characters"),
    **{
        f"long {name}": ("c.yaml", f"{name}: {'1' * 1001}", "1,000 characters")
        for name in [*"ifdqc", "dec", "sec"]
    },
    "an exponent": ("c.yaml", "q: 1e999999999", "exponent"),
    "an integer's exponent": ("c.yaml", "i: 1e999999999", "64-bit"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_limit(case):
    name, text, clue = TOO_MUCH[case]
    [problem] = problems(FLAGS, files={name: text})
    assert clue in problem
    assert len(problem) < 200


@pytest.mark.parametrize(
    ("name", "text"), [("c.yaml", "x: @"), ("c.json", '{"x": @}'), ("c.toml", "x = @")]
)
def test_the_deepest_file_allowed(name, text):
    def nested(levels):
        table = "{a = @}" if name == "c.toml" else '{"a": @}'
        return {name: text.replace("@", table.replace("@", "[" * levels + "]" * levels))}

    assert "[" * 62 in str(load(FLAGS, files=nested(62)).config.x)
    assert "64 levels" in problems(FLAGS, files=nested(63))[0]


def test_files_that_never_end():
    os.mkfifo("pipe")
    assert problems(FLAGS, "--config=/dev/zero", "--config=pipe", "--k-file=/dev/zero") == [
        "flag --k-file: the secret's file is larger than the limit of 4 MiB",
        "file /dev/zero: is larger than the limit of 4 MiB",
        "file pipe: cannot be read: nothing writes to this pipe",
    ]


def test_limits_on_manifests():
    env = ", ".join(f'{{name: V{n}, value: "$(V{n - 1})$(V{n - 1})"}}' for n in range(60))
    doubling = f"{{kind: Pod, spec: {{containers: [{{name: a, env: [{env}]}}]}}}}"
    for path, clue in [
        ("/dev/zero", "32 MiB"),
        (write("laughs.yaml", laughs("[@, @]")), "500,000 values"),
        (write("many.yaml", f"---\nkind: X\n{laughs('[@, @]').split('  a16')[0]}" * 9), "500,000"),
        (write("deep.yaml", "[" * 10**5), "128 levels"),
        (write("doubling.yaml", doubling), "16 MiB"),
    ]:
        result = flagkit("check", TARGET, path)
        assert (result.returncode, result.stderr.count("\n"), clue in result.stderr) == (2, 1, True)


def test_what_is_echoed_is_short_and_inert():
    nasty = "\x1b[2J\n\u202e" + "x" * 10**4
    env = {"APP_I": nasty[:900], "APP_E": nasty, "APP_N": nasty, "APP_M": f"{nasty}=x"}
    found = problems(FLAGS, f"--{nasty}", f"--config={nasty}", env=env)
    assert len(found) == 6
    assert all(line.isprintable() and len(line) < 600 for line in found)
    with pytest.raises(ConfigError) as caught:
        load(FLAGS, files={"c.yaml": "\n".join(f"key{n}: 1" for n in range(5000))})
    assert (len(caught.value.problems), str(caught.value).count("\n")) == (5000, 101)


def pieces(*words):
    return st.lists(st.sampled_from(words) | st.text(max_size=1), max_size=10).map("".join)


VALUES = pieces(
    *'019.-+_eExp%mshµ,=!()<>[]{}":/~A² \n\r\0\udc80',
    *["0x", "Ki", "ns", "==", "in", "null", "true", '{"n":', "<nil>", "2030-01-31"],
)
WORDS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "-", "--", "--no-", "-b"]),
    st.sampled_from(["", *TYPES, "j", "z", "z-a", "v-n", "k-file", "help", "print-config"]),
    st.just("") | VALUES.map("={}".format),
)
DOCUMENTS = pieces(
    *(f"{name}: " for name in [*TYPES, "<<", "j", "v", "z"]),
    *(f"{name} = " for name in "isxtu"),
    *"[]{},'\"1!?|-~#\\% \n\t",
    *["1.5", "0x1", "&a", "*a", "!!str", "---", "00:00:00", "inf", '"x":', "\n  "],
)


# A valid text of each type. The fuzzer also puts its noise before, after and in place of this.
VALID = {
    **{
        "b": "true",
        "i": "10",
        "f": "1.5",
        "s": "a",
        "d": "1h",
        "t": "2030-01-31T09:00:00",
        "p": "~",
    },
    **{
        "n": "::1/128",
        "q": "1Ki",
        "c": "9%",
        "e": "a in (b)",
        "g": "A=true",
        "l": "a,b",
        "m": "a=1",
    },
    **{"x": '{"a": [1]}', "o": '[{"n": 1}]', "k": "pw"},
    **{"hp": "[::1]:80", "url": "a://u:p@h:1/", "id": "0" * 32, "dec": "1e3", "tz": "UTC"},
    **{"at": "09:30", "raw": "aGk=", "re": "a{1,2}", "any": "1", "sec": "1e3", "un": "a=1"},
    "tag": '{"kind": "a"}',
}


def outcome(*argv, **sources):
    """Check what holds for any input, and say whether it was refused or set something."""
    try:
        loaded = load(FLAGS, *argv, **sources)
    except ConfigError as error:
        assert error.problems and all(str(problem).isprintable() for problem in error.problems)
        return "refused"
    assert loaded.dump("table").encode()
    for format in ("toml", "yaml", "json"):
        with contextlib.suppress(ConfigError):  # The format may not be able to hold the value.
            write(f"dump.{format}", loaded.dump(format))
    return "set" if any(origin.kind != "default" for origin in loaded.origins.values()) else "unset"


def fuzz(strategy, try_one):
    """A reader that refused everything, or nothing, would fail this."""
    seen = set()

    @given(strategy)
    def run(value):
        seen.add(try_one(value))

    run()
    assert seen >= {"refused", "set"}


def around(valid, noise):
    edited = st.builds(lambda a, b: a + valid + b, st.just("") | noise, st.just("") | noise)
    return st.sampled_from([valid, "<nil>"]) | edited | noise


@pytest.mark.parametrize("name", VALID)
def test_any_value(name):
    fuzz(around(VALID[name], VALUES), lambda text: outcome(env={f"APP_{name.upper()}": text}))


def test_any_path_of_a_secret():
    write("pw", "pw")
    fuzz(around("pw", VALUES) | st.just("~\0"), lambda text: outcome(env={"APP_K_FILE": text}))


def test_any_folder():
    def try_one(file):
        shutil.rmtree("etc", ignore_errors=True)
        write(f"etc/{file[0]}", file[1].encode(errors="surrogateescape"))
        return outcome("--config=etc")

    names = st.sampled_from([*TYPES, "u.n", "u.", "z.a", "v.n", "k_file", "u..n"])
    fuzz(st.tuples(names, around("1", VALUES)), try_one)


def test_any_command_line():
    words = [
        "serve",
        "node",
        "drain",
        "run",
        "x",
        "--",
        "--force",
        "--zone",
        "-p",
        "1",
        "--port=1",
        "-port",
    ]

    def try_one(argv):
        try:
            return "set" if COMMANDS.load(argv).dump("yaml") else "unset"
        except ConfigError:
            return "refused"

    fuzz(st.lists(st.sampled_from(words), max_size=5), try_one)


def test_any_arguments():
    fuzz(st.lists(WORDS | st.just("-bi1"), max_size=4), lambda argv: outcome(*argv))


@pytest.mark.parametrize(
    ("name", "valid"),
    [("c.toml", "i = 1\n"), ("c.yaml", "i: 1\n"), ("c.json", '{"i": 1}'), (".env", "APP_I=1\n")],
)
def test_any_file(name, valid):
    fuzz(
        around(valid, DOCUMENTS), lambda text: outcome(files={name: text.encode(errors="replace")})
    )
