"""Gives the same awkward inputs to flagkit and its peers. Run startup.py first, to install them."""

import subprocess
import sys
import tempfile
from pathlib import Path

from startup import WORK

FIELDS = """
    workers: int = 4
    dry_run: bool = True
    wait: timedelta = timedelta(0)
    version: str = ""
    zones: list[str] = {}
"""
PROGRAMS = {
    "flagkit": f"""
import attrs, flagkit
@attrs.frozen
class Args:{FIELDS.format("attrs.Factory(list)")}
config = flagkit.FlagSet(Args, "app", optional_files=["c.toml"]).parse()
""",
    "typed-settings": f"""
import attrs, typed_settings as ts
@attrs.frozen
class Args:{FIELDS.format("attrs.Factory(list)")}
@ts.cli(Args, ts.default_loaders("app", ["c.toml"], config_file_section=None))
def main(settings):
    global config
    config = settings
main()
""",
    "pydantic-settings": f"""
import pydantic_settings as ps
class Args(ps.BaseSettings, env_prefix="APP_", cli_parse_args=True, cli_kebab_case=True):
    @classmethod
    def settings_customise_sources(cls, settings_cls, env_settings, **others):
        return env_settings, ps.TomlConfigSettingsSource(settings_cls, "c.toml")
{FIELDS.format("[]")}
config = Args()
""",
}
# The setting to look at, then a flag, a variable or a line of the file.
CASES = [
    ("dry_run", "--dry-run=false"),
    ("dry_run", "--dry-run"),
    ("workers", "--work=2"),
    ("wait", "--wait=1h30m"),
    ("wait", "--wait=30"),
    ("workers", "APP_WORKERS="),
    ("workers", "APP_WORKERS=1e+06"),
    ("workers", "APP_WORKRES=2"),
    ("zones", "APP_ZONES=a,b"),
    ("version", "version = 1.30"),
    ("workers", "workres = 2"),
]


def outcome(name, setting, given, folder):
    """Run one library's program on one input, and return the table's cell."""
    argv, env, file_text = [], {}, ""
    if given.startswith("--"):
        argv.append(given)
    elif given.startswith("APP_"):
        variable, _, value = given.partition("=")
        env[variable] = value
    else:
        file_text = given
    (folder / "c.toml").write_text(file_text)
    code = f"from datetime import timedelta\n{PROGRAMS[name]}\nprint(config.{setting})"
    command = [WORK / name / "bin/python", "-c", code, *argv]
    result = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        return "refused, by an exception" if "Traceback" in result.stderr else "refused"
    return f"`{result.stdout.strip()}`" + (", with a warning" if result.stderr else "")


if __name__ == "__main__":
    if not all((WORK / name).exists() for name in PROGRAMS):
        sys.exit(__doc__)
    print("| Input |", " | ".join(PROGRAMS), "|")
    with tempfile.TemporaryDirectory() as folder:
        for setting, given in CASES:
            cells = (outcome(name, setting, given, Path(folder)) for name in PROGRAMS)
            print(f"| `{given}` |", " | ".join(cells), "|")
