"""Keeps the adopter's machine out of a description. This runs in the child process."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

if sys.platform != "win32":
    import pwd

# A shorter value is found inside other text by chance, so it counts only as a whole default.
_SHORTEST_PART = 6

# The child has these whatever the machine has: from `without_the_machine`, Python and macOS.
_OF_EVERY_PROCESS = ("HOME", "USERPROFILE", "PATH", "LC_CTYPE", "__CF_USER_TEXT_ENCODING")

# Programs name these places on purpose, and they are the same on every machine.
_COMMON_FOLDERS = ("/", "/usr", "/usr/local")

# What these functions return depends on the machine or on the moment, and cannot be told by sight.
CHANGING_FUNCTIONS = {
    "dotenv": "dotenv_values get_key",
    "getpass": "getuser",
    "multiprocessing": "cpu_count",
    "os": "cpu_count getegid geteuid getgid getlogin getpid process_cpu_count sched_getaffinity "
    "uname urandom",
    "platform": "machine node platform release system uname",
    "random": "choice choices getrandbits randint random randrange sample uniform",
    "secrets": "choice randbelow randbits token_bytes token_hex token_urlsafe",
    "shutil": "which",
    "socket": "getfqdn gethostbyname gethostname",
    "tempfile": "mkdtemp mkstemp",
    "time": "monotonic time time_ns",
    "uuid": "getnode uuid1 uuid4 uuid7",
}

_from_files: list[tuple[str, str]] = []  # The variables that `remember` was given.


def remember(variables: Mapping[str, str | None]) -> None:
    """Treat as set the variables that the program read from a file, past the environment."""
    _from_files.extend((name, text) for name, text in variables.items() if text)
    _variables.cache_clear()


def reason_to_withhold(texts: list[str]) -> str | None:
    """Say why a default may not be written. `texts` are the default and each of its parts."""
    for name, value in _variables():
        for text in texts:
            if text == value or (len(value) >= _SHORTEST_PART and value in text):
                return f"it holds the value of the variable {name}"
    for pattern, _, reason in _marks():
        if any(pattern.search(text) for text in texts):
            return reason
    return None


def is_set(variable: str) -> bool:
    """Some packages look a variable up in `.env`, and never put it into the environment."""
    try:
        dotenv = Path(".env").read_text(errors="replace") if os.path.isfile(".env") else ""
    except OSError:
        dotenv = ""
    line = rf"(?m)^\s*(export\s+)?{re.escape(variable)}\s*="
    return variable in os.environ or bool(re.search(line, dotenv))


def scrubbed(help: str) -> str:
    """Return help without what the program has filled in from this machine."""
    for name, value in _variables():
        if len(value) >= _SHORTEST_PART:
            help = help.replace(value, f"${name}")
    for pattern, stand_in, _ in _marks():
        help = pattern.sub(stand_in, help)
    return help


@functools.cache
def _variables() -> list[tuple[str, str]]:
    """The child starts with no variables, so these are from `--import-env` or a `.env` file."""
    variables = [*os.environ.copy().items(), *_from_files]
    return [(name, text) for name, text in variables if text and name not in _OF_EVERY_PROCESS]


@functools.cache
def _marks() -> list[tuple[re.Pattern[str], str, str]]:
    """Return how to find each mark of this machine, what help says in its place, and what it is."""
    folders = {
        sys.prefix: ("<python>", "it is a path in this installation of Python"),
        os.getcwd(): (".", "it is a path under the current folder"),
        os.path.expanduser("~"): ("~", "it is a path under the home folder"),
    }
    if sys.platform != "win32":  # The child's HOME is a new folder, but code can ask the system.
        with contextlib.suppress(KeyError):
            folders[pwd.getpwuid(os.getuid()).pw_dir] = ("~", "it is a path under the home folder")
    marks = []
    # One folder may be inside another, so the longest comes first.
    for folder in sorted(folders, key=len, reverse=True):
        if os.path.isabs(folder) and folder not in _COMMON_FOLDERS:
            pattern = re.compile(rf"(?<![\w.-]){re.escape(folder)}(?![\w-]|\.\w)")
            marks.append((pattern, *folders[folder]))
    host = socket.gethostname()
    for name in dict.fromkeys([host, host.partition(".")[0]]):
        if name and not name.startswith("localhost"):
            word = re.escape(name)
            found = rf"(?<![^\W_]){word}(?![^\W_])" if len(name) >= _SHORTEST_PART else f"^{word}$"
            marks.append((re.compile(found), "<host>", "it holds this machine's name"))
    return marks
