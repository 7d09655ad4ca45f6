"""The examples, and every transcript in the README and the docs."""

import re
import subprocess
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT, program, python, run, write

# A block is a file if the line before it ends with the file's name in code and a colon.
BLOCK = re.compile(
    r"(?ms)(?:`(?P<file>[\w./-]+\.\w+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$"
)
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def apply_diff(file, diff):
    """Edit the file as a reader would. A line `@@` stands between two edits."""
    text = file.read_text()
    for edit in diff.split("@@\n"):
        lines = edit.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if not line.startswith("+"))
        new = "".join(line[1:] for line in lines if not line.startswith("-"))
        assert text.count(old) == 1, f"{file} must hold this once:\n{old}"
        text = text.replace(old, new)
    file.write_text(text)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_transcripts(page, request):
    env = {"PYTHONUNBUFFERED": "1"}
    if "$ kubectl" in page.read_text():
        program("kubectl")
        env["KUBECONFIG"] = request.getfixturevalue("cluster").kubeconfig(as_admin=True)
    Path("examples").symlink_to(EXAMPLES)
    for block in BLOCK.finditer(page.read_text()):
        if block["file"] and block["language"] == "diff":
            apply_diff(Path(block["file"]), block["text"])
        elif block["file"]:
            write(block["file"], block["text"])
        commands = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block["text"])
        for command, expected in commands if block["language"] == "console" else ():
            if command.startswith("helm "):
                program("helm")
            streams = {
                "capture_output": False,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.STDOUT,
            }
            output = run("sh", "-c", command, env=env, **streams).stdout
            pattern = "(?s:.*)".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", expected)))
            assert re.fullmatch(pattern, output), f"$ {command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("name", "file", "lines"),
    [
        ("vela_core", "yaml", ["of 12 unused revisions, pruning: web-v1, web-v2, web-v3"]),
        (
            "embedded_cluster",
            "yaml",
            [
                "installing 2.10",
                "nodes as web: 2 to 10",
                "admin-console: {'images': {'tag': '1.124', 'pullPolicy': 'IfNotPresent'}, "
                "'replicas': 1}",
            ],
        ),
        ("node_pools", "toml", ["agents may add 5 to its 45 nodes, with 3000Gi of disk"]),
        ("disruption_budget", "json", ["3 of 7 matching pods may be evicted"]),
    ],
)
def test_example_with_its_file(name, file, lines):
    result = python(EXAMPLES / f"{name}.py", "--config", EXAMPLES / f"config/{name}.{file}")
    assert (result.returncode, result.stderr) == (0, "")
    assert set(lines) <= set(result.stdout.splitlines())


def test_the_broker_starts_on_old_and_on_new_variables():
    def start(file):
        env = dict(line.split("=") for line in (EXAMPLES / "config" / file).read_text().split())
        return env, python(EXAMPLES / "broker.py", env=env, check=True)

    (variables, old), (_, new) = start("broker-old.env"), start("broker.env")
    assert old.stdout == new.stdout
    assert new.stdout.startswith("create Kubernetes 1.31 on Azure, in several zones")
    assert new.stdout.endswith("of 7:00:00 in all\n")
    assert (re.findall(r"warning: env (\w+)", old.stderr), new.stderr) == (list(variables), "")


@pytest.mark.parametrize("format", ["yaml", "toml", "json"])
def test_a_foreign_type_is_read_and_its_dump_loads_back(format):
    example = EXAMPLES / "image_mirrors.py"
    arguments = [f"--config={EXAMPLES}/config/image_mirrors.yaml", "--fallback=https://b.test/all"]
    expected = [
        "docker.io/library/nginx:1.27: pull mirror.kube-system.svc:5000/library/nginx:1.27, "
        "or else harbor.example.com/docker-hub/library/nginx:1.27",
        "quay.io/cilium/cilium:v1.16: pull b.test/all/cilium/cilium:v1.16",
    ]
    assert python(example, *arguments).stdout.splitlines() == expected
    dump = write(f"dump.{format}", python(example, *arguments, f"--print-config={format}").stdout)
    assert python(example, f"--config={dump}").stdout.splitlines() == expected


def test_a_hook_refuses_a_value():
    result = python(EXAMPLES / "image_mirrors.py", "--fallback=b.test")
    assert result.returncode == 2
    assert "--fallback" in result.stderr
    assert "not a URL; write https://host/path" in result.stderr


def test_commands_with_a_mounted_secret():
    files = [f"--config={EXAMPLES}/config/secret_sync{end}" for end in (".yaml", "_secret")]
    assert python(EXAMPLES / "secret_sync.py", *files).stdout.splitlines() == [
        "2 workers, with a token of 16 characters",
        "team-a: Vault at vault.example.com, every 0:15:00",
        "billing: AWS in eu-west-1, every 0:15:00",
    ]
    result = python(EXAMPLES / "secret_sync.py", "webhook", "--cert-dir=.", files[0])
    assert result.stdout == "serving on port 9443, with the certificate in .\n"
