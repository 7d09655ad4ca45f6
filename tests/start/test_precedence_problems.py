"""What an operator sees: help, problems and the table."""

import pickle
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

import attrs
import pytest
from support import app, parse, problems, python, write

from flagkit import ConfigError, FeatureGates, Flag, FlagSet, Gate, Origin


class Gates(FeatureGates):
    Fast = Gate("alpha", default=False, help="Go fast.")
    Done = Gate("ga", default=True, locked=True)


@attrs.frozen
class Leader:
    """Leader election."""

    lease: timedelta = timedelta(minutes=90)
    """How long a lease lasts."""


@attrs.frozen
class Args:
    """Reconcile things."""

    workers: Annotated[int, Flag("Reconciles at once.", short="w", min=1)] = 4
    surge: str = "25%"
    """Up to 100% more pods."""
    mode: Annotated[Literal["off", "on"], Flag(deprecated="use --gates")] = "off"
    debug: bool = False
    pod: Annotated[str | None, Flag(flag=False, env="POD_NAME")] = None
    trace: Annotated[bool, Flag(hidden=True)] = False
    gates: Gates = Gates()
    leader: Leader = Leader()


FLAGS = FlagSet(Args, "app", version="1.2")

HELP = """\
Usage: app [flags]

Reconcile things.

Settings:
  -w, --workers <int>  (default: 4)
      Reconciles at once. (at least 1; env: APP_WORKERS)
  --surge <string>  (default: 25%)
      Up to 100% more pods. (env: APP_SURGE)
  --mode <off|on>  (default: off)
      (deprecated: use --gates; env: APP_MODE)
  --debug
      (env: APP_DEBUG)
  pod <string> (no flag)
      (env: POD_NAME)
  --gates <feature gates>
      (merges across sources; env: APP_GATES)
      - Fast (alpha, default false) Go fast.
      - (ga, locked to true) Done

Leader election:
  --leader-lease <duration>  (default: 1h30m)
      How long a lease lasts. (env: APP_LEADER_LEASE)

General:
  --config <path>
      Read a TOML, YAML or JSON file, or a directory of them. Later ones win.
      (env: APP_CONFIG)
  --print-config[=<format>]
      Print the settings, as a table, toml, yaml or json, and exit.
  --completion <shell>
      Print the completion script for bash, zsh or fish, and exit.
  --version
      Print the version, and exit.
  -h, --help[=<word>]
      Print help: -h in brief, --help in full. A word picks the settings that
      mention it.

A flag outranks a variable, which outranks a config file, which outranks the
default.
"""


def test_help_and_version_work_whatever_else_is_wrong(capsys):
    env = {"APP_WORKERS": "many", "APP_CONFIG": "absent.yaml"}
    assert parse(FLAGS, capsys, "--nope", "--help", env=env) == (0, HELP, "")
    assert parse(FLAGS, capsys, "--surge", "--version", env=env) == (0, "app 1.2\n", "")


def test_every_problem_at_once(capsys):
    write("c.yaml", "leader:\n  lease: 30\nsurg: 1")
    env = {"APP_WORKERS": "0", "APP_DEBGU": "1"}
    assert parse(
        FLAGS, capsys, "--config=c.yaml", "--debug=maybe", "--print-config=x", env=env
    ) == (
        2,
        "",
        "app: warning: env APP_DEBGU: unknown variable; did you mean APP_DEBUG?\n"
        "app: 5 problems\n"
        '  flag --print-config: "x" is not a choice; write table, toml, yaml or json\n'
        '  flag --debug: "maybe" is not a boolean; write true or false\n'
        '  env APP_WORKERS: "0" is too low; the minimum is 1\n'
        '  file c.yaml:2: leader.lease: "30" has no unit; write 30s\n'
        '  file c.yaml:3: unknown key "surg"; did you mean "surge"?\n',
    )


def test_problems_are_records_and_load_prints_nothing(capsys):
    with pytest.raises(ConfigError) as caught:
        FLAGS.load([], {"APP_LEADER_LEASE": "30", "APP_X": "1"})
    [problem] = caught.value.problems
    assert problem.setting == "leader.lease"
    assert problem.origin == Origin("env", "APP_LEADER_LEASE", None)
    assert problem.message == '"30" has no unit; write 30s'
    assert capsys.readouterr() == ("", "")
    assert set(pickle.loads(pickle.dumps(caught.value)).problems) == {problem}
    with pytest.raises(AttributeError):
        problem.origin.name = "another"


def test_print_config(capsys):
    write("c.yaml", "leader:\n  lease: 60s")
    argv = "--config=c.yaml", "-w2", "--print-config"
    assert parse(FLAGS, capsys, *argv, env={"APP_SURGE": "a\x1bb"}) == (
        0,
        "workers       2                     flag -w\n"
        "surge         a\\x1bb                env APP_SURGE\n"
        "mode          off                   default\n"
        "debug         false                 default\n"
        "pod           <none>                default\n"
        "trace         false                 default\n"
        "gates         Fast=false,Done=true  default\n"
        "leader.lease  1m                    file c.yaml:2\n"
        "\n"
        "read c.yaml\n",
        "",
    )


def even(instance, attribute, value):
    if value % 2:
        raise ValueError("must be even")


@attrs.frozen
class Span:
    low: int = attrs.field(default=0, validator=even)
    high: int = attrs.field(default=8, validator=attrs.validators.lt(10))

    def __attrs_post_init__(self):
        if self.low > self.high:
            raise ValueError("low is above high")


def test_validators_become_problems():
    flags = app(a=Span, b=Span, c=Span, d=(str, attrs.field(default="1", converter=int)))
    assert problems(flags, "--a-low=1", "--a-high=12", "--b-low=10", "--c-low=x", "--d=z") == [
        'flag --c-low: "x" is not an integer; write a whole number, such as 10',
        'flag --a-low: a.low: must be even (got "1")',
        "flag --a-high: a.high: 'high' must be < 10: 12",
        "flag --d: d: invalid literal for int() with base 10: 'z'",
        "b: low is above high",
    ]


def test_a_value_of_another_type_than_declared_can_be_shown():
    flags = app(
        a=(str, attrs.field(default="/x", converter=Path)),
        b=(list[int], attrs.field(default=[1], converter=len)),
    )
    assert flags.load().dump().startswith("a  /x  default\nb  1   default\n")


def test_a_bug_in_a_validator_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        app(x=(int, attrs.field(validator=lambda *args: 1 / 0))).load(["--x=1"])


PLAIN_START = """
import sys, attrs
from datetime import timedelta
from flagkit import FlagSet

@attrs.frozen
class Args:
    wait: timedelta = timedelta(0)
    '''Help.'''

sys.addaudithook(lambda event, args: event == "open" and print("opened", args[0]))
FlagSet(Args, "app").parse(["--wait=1s"])
print(*sys.modules)
"""


def test_a_plain_start_imports_and_reads_nothing_that_it_does_not_use():
    # Coverage would import modules of its own.
    output = python(write("plain.py", PLAIN_START), env={"COVERAGE_PROCESS_CONFIG": ""}).stdout
    assert "opened" not in output
    unused = {"yaml", "tomli", "tomli_w", "cattrs", "argcomplete", "argparse", "json", "difflib"}
    unused |= {f"flagkit.{name}" for name in ("render", "cli", "watch", "load.objects")}
    unused |= {f"flagkit.values.{name}" for name in ("secret", "gates", "quantity", "freeform")}
    unused |= {"dotenv", "flagkit.values.addresses", "flagkit.kinds.rare", "flagkit.kinds.unions"}
    unused |= {f"flagkit.sources.{name}" for name in ("commands", "folders", "files", "keys")}
    unused |= {"flagkit.declare.commands", "flagkit.declare.unions", "flagkit.load.tagged"}
    assert "flagkit.load.build" in output.split()
    assert unused.isdisjoint(output.split())
    # Each module takes about 0.2% of a start, however small it is.
    assert len([name for name in output.split() if name.startswith("flagkit")]) <= 29
