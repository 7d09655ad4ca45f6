"""Tab, in real shells on a terminal."""

import contextlib
import re
import sys
from pathlib import Path

import pexpect
import pytest
from support import EXAMPLES, ROOT, app, clean_env, files_on, parse, program, run, settings, write

from flagkit import FlagSet

PROGRAM = f'''#!{sys.executable}
import argparse, os, sys
from pathlib import Path
from typing import Annotated, Literal
import attrs
from flagkit import FeatureGates, Flag, FlagSet, Gate, Secret

class Gates(FeatureGates):
    ApplyOnce = Gate("alpha", help="Apply just once.")
    ZstdTracker = Gate("beta", help="Compress: 50%.")

@attrs.frozen
class Args:
    apply_once_only: Literal["off", "on", "force"] = "off"
    """When to apply again."""
    modes: tuple[Literal["red", "green"], ...] = ()
    debug: bool = False
    cert_dir: Path = Path()
    feature_gates: Gates = Gates()
    token: Secret | None = None
    trace: Annotated[bool, Flag(hidden=True)] = False
    level: Annotated[int, Flag(count=True, flag=False, short="l")] = 0
    loud: Annotated[bool, Flag(flag=False, off_flag="--quiet_now")] = True
    hues: Annotated[tuple[Literal["red", "green"], ...], Flag(separator="+")] = ()

flags = FlagSet(Args, "vela", renamed={{"verbose": "debug"}}, removed={{"gone": "Gone."}})
if "_ARGCOMPLETE" not in os.environ and sys.argv[1] != "--completion":
    sys.exit("got<" + " ".join(sys.argv[1:]) + ">")
sys.addaudithook(lambda event, args: event == "open" and "broken" in str(args[0]) and os._exit(1))
host = argparse.ArgumentParser()
host.add_argument("--host-flag")
if os.environ.get("HOST") == "add_to":
    import argcomplete
    flags.add_to(host.add_subparsers().add_parser("run"))
    argcomplete.autocomplete(host)
flags.parse_detailed(parser=host if os.environ.get("HOST") else None)
'''

SHELLS = {
    "bash": (["--norc", "--noprofile"], 'eval "$(vela --completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit && compinit -u && eval "$(vela --completion zsh)"'),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; vela --completion fish | source"),
}
TYPED = {
    "--apply-once-only=f\t": "--apply-once-only=force",
    "--apply-once-only f\t": "--apply-once-only force",
    "--appl\t": "--apply-once-only",
    "-lll --quiet_\t": "-lll --quiet_now",
    "-l=2 --hues=red+gr\t": "-l=2 --hues=red+green",
    "--debug=f\t": "--debug=false",
    "--cert-dir=cer\tin\t": "--cert-dir=certs/inner.pem",
    "--config bro\t": "--config broken.yaml",
    "--feature-gates=ApplyOnce=true,Zs\tf\t": "--feature-gates=ApplyOnce=true,ZstdTracker=false",
}


@pytest.fixture
def env():
    Path(write("bin/vela", PROGRAM)).chmod(0o755)
    write("certs/inner.pem", "")
    write("broken.yaml", "{")
    path = f"{Path('bin').resolve()}:{clean_env()['PATH']}"
    return {"PATH": path, "VELA_CONFIG": "broken.yaml", "VELA_DEBUG": "maybe"}


@contextlib.contextmanager
def terminal_of(shell, name, env, setup=None):
    """A shell in which the program's completion is set up."""
    arguments, usual_setup = SHELLS[shell]
    env = clean_env(TERM="dumb" if shell == "fish" else "xterm", **env)
    options = {"env": env, "encoding": "utf-8", "timeout": 30, "dimensions": (40, 200)}
    with pexpect.spawn(program(shell), arguments, **options) as terminal:
        terminal.sendline(f"{setup or usual_setup.replace('vela', name)}; {name} ready")
        terminal.expect("got<ready>")
        yield terminal


def press(terminal, keys):
    """Type the keys and Enter, and return the arguments that the program got."""
    terminal.send(f"{keys}\r")
    terminal.expect(r"got<(.*?)>")
    return terminal.match[1]


@pytest.mark.parametrize("host", ["", "parse_detailed"])
@pytest.mark.parametrize("shell", SHELLS)
def test_in_a_terminal(shell, host, env):
    with terminal_of(shell, "vela", env | {"HOST": host}) as terminal:
        for keys, line in TYPED.items():
            assert press(terminal, f"vela {keys}") == line
        if shell == "zsh":
            terminal.send("vela --feature-gates=\t")
            terminal.expect(re.escape("(beta, default false) Compress: 50%."))


def offers(line, env, **more):
    """What the program answers a shell: each candidate, and its description."""
    asking = {"_ARGCOMPLETE": "1", "_ARGCOMPLETE_SHELL": "fish", "_ARGCOMPLETE_DFS": "\t"}
    asking |= {"_ARGCOMPLETE_SUPPRESS_SPACE": "1", "_ARGCOMPLETE_STDOUT_FILENAME": "answer"}
    run("vela", env=env | asking | more | {"COMP_LINE": line, "COMP_POINT": str(len(line))})
    return dict(item.split("\t") for item in Path("answer").read_text().split("\v") if item)


def test_what_is_offered(env):
    flags = offers("vela --", env)
    assert flags["--apply-once-only"] == "When to apply again."
    assert " ".join(sorted(flags)) == (
        "--apply-once-only --cert-dir --completion --config --debug --feature-gates --help "
        "--hues --modes --no-debug --print-config --quiet_now --token-file"
    )
    assert list(offers("vela --modes=red,g", env)) == ["--modes=red,green"]
    assert list(offers("vela --print-config=y", env)) == ["--print-config=yaml"]
    assert list(offers("vela --debug=false --mo", env)) == ["--modes"]
    assert "true" not in offers("vela --debug ", env)
    assert "--quiet_now=true" not in offers("vela --quiet_now=", env)
    assert "--no-debug=true" not in offers("vela --no-debug=", env)


def test_in_a_host_that_parses_for_itself(env):
    assert list(offers("vela run --debug=", env, HOST="add_to")) == [
        "--debug=true",
        "--debug=false",
    ]
    assert list(offers("vela run --debug=no --modes g", env, HOST="add_to")) == ["green"]


def test_refusals(capsys):
    assert "write bash, zsh or fish" in parse(app(), capsys, "--completion=csh")[2]
    status, script, _ = parse(FlagSet(settings(), "a; reboot"), capsys, "--completion=fish")
    assert (status, script) == (2, "")


COMMANDS = f"""#!{sys.executable}
import os, runpy, sys
if "_ARGCOMPLETE" not in os.environ and sys.argv[1] != "--completion":
    sys.exit("got<" + " ".join(sys.argv[1:]) + ">")
runpy.run_path("{EXAMPLES}/secret_sync.py", run_name="__main__")
"""


@pytest.mark.parametrize("shell", SHELLS)
def test_commands_in_a_terminal(shell, env):
    Path(write("bin/secret-sync", COMMANDS)).chmod(0o755)
    typed = {
        "we\t--cert-d\tcer\tin\t": "webhook --cert-dir certs/inner.pem",
        "webhook --metr\t": "webhook --metrics-addr",
        "--conc\ta\t": "--concurrent auto",
        "--metrics-addr :1 con\t--refr\t": "--metrics-addr :1 controller --refresh",
        "webhook --refr\t": "webhook --refr",
    }
    with terminal_of(shell, "secret-sync", env) as terminal:
        assert [press(terminal, f"secret-sync {keys}") for keys in typed] == list(typed.values())


@pytest.fixture
def recipes():
    """The program of the recipes page, as the command `app`. It notes each start of Python."""
    files = files_on((ROOT / "docs/recipes.md").read_text())
    write("cli.py", files["cli.py"])
    write("app.py", files["app.py"])
    ending = """
    import os, sys
    open("starts", "a").write("x")
    if "_ARGCOMPLETE" in os.environ:
        flags.parse()
    sys.exit("got<" + " ".join(sys.argv[1:]) + ">")
"""
    Path(write("bin/app", files["app.py"].replace("    print(flags.parse())", ending))).chmod(0o755)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_static_script_starts_no_python(shell, env, recipes):
    write("scripts/_app", run("shtab", "--shell", shell, "cli.parser", check=True).stdout)
    setup = {
        "bash": "source scripts/_app",
        "zsh": "fpath=(scripts $fpath); autoload -U compinit; compinit -u",
    }
    typed = {
        "--wor\t": "--workers",
        "--mode f\t": "--mode force",
        "--cert bro\t": "--cert broken.yaml",
    }
    with terminal_of(shell, "app", env, setup[shell]) as terminal:
        assert [press(terminal, f"app {keys}") for keys in typed] == list(typed.values())
    assert len(Path("starts").read_text()) == 1 + len(typed)


def test_argcompletes_global_completion(env, recipes):
    setup = 'eval "$(activate-global-python-argcomplete --dest=-)"'
    with terminal_of("bash", "app", env, setup) as terminal:
        assert press(terminal, "app --mo\tf\t") == "--mode force"


def test_the_tutorials_table_of_tabs():
    page = (ROOT / "docs/tutorial.md").read_text()
    files = files_on(page, language="python|yaml")
    write("settings.py", files["settings.py"])
    write("config.yaml", files["config.yaml"])
    ending = """
import os, sys
if "_ARGCOMPLETE" in os.environ or sys.argv[1] == "--completion":
    flags.parse()
sys.exit("got<" + " ".join(sys.argv[1:]) + ">")
"""
    write("controller.py", files["controller.py"].replace("args = flags.parse()", ending))
    run("sh", "-c", re.search(r"(?m)^\$ (chmod .*)", page)[1], check=True)
    setup = "; ".join(re.search(r"(?s)```bash\n(.*?)```", page)[1].splitlines())
    rows = re.findall(r"(?m)^\| `(vela .*)` \| `vela (.*)` \|$", page)
    assert rows
    with terminal_of("bash", "vela", {}, setup) as terminal:
        for keys, line in rows:
            assert press(terminal, f"{keys}\t") == line
