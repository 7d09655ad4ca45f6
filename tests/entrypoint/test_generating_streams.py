"""Standard streams that are closed, full, or not read to the end."""

import json
import os
import subprocess
import sys

import pytest
from support import EXAMPLES, run, write

VELA = f"{EXAMPLES}/vela_core.py"
CHECK = f"flagkit check {VELA}:flags"


def shell(line, **env):
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "a", "args": ["--nope"]}]}}
    write("pod.json", json.dumps(pod))
    return run("sh", "-c", line, env=env)


@pytest.mark.parametrize(
    "command",
    [f"{CHECK} pod.json", f"flagkit docs {VELA}:flags", "flagkit -h", f"python {VELA} -h"],
)
@pytest.mark.parametrize(("redirect", "cause"), [(">&-", "closed"), ("> /dev/full", "No space")])
def test_output_that_cannot_be_written(command, redirect, cause):
    result = shell(f"{command} {redirect}")
    assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["-m", "flagkit", "check", f"{VELA}:flags", "pod.json"], 1), ([VELA, "--print-config"], 0)],
)
def test_a_closed_pipe_is_silent_and_changes_no_status(arguments, status):
    shell("true")
    reader, writer = os.pipe()
    os.close(reader)
    result = run(
        sys.executable, *arguments, capture_output=False, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (status, "")


@pytest.mark.parametrize(
    "line",
    [
        f"{CHECK} - <&-",
        f"{CHECK} - < .",
        f"ln -s loop loop; {CHECK} loop",
        "mkdir a; cd a; rmdir ../a; flagkit docs a:b",
    ],
)
def test_input_that_cannot_be_read(line):
    result = shell(line)
    assert result.returncode and "Traceback" not in result.stderr


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_warnings_never_land_in_a_dump(redirect):
    result = shell(f"python {VELA} --print-config=json {redirect}", VELA_TYPO="1")
    assert (result.returncode, json.loads(result.stdout)["revision_limit"]) == (0, 50)
