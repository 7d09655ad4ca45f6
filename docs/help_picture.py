"""Writes help.svg, the README's picture, from what an example really prints.

Run it after a change to help: python docs/help_picture.py
"""

import html
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
EXAMPLE = DOCS.parent / "examples/secret_sync.py"
COMMANDS = [["-h"], ["--refresh=soon", "--concurent=4"]]
ENV = {
    "FORCE_COLOR": "1",
    "COLUMNS": "100",
    "PYTHONPATH": str(DOCS.parent),
    "SECRET_SYNC_CONTROLLER_TOKEN": "example",
}

# These sizes are in pixels.
CELL_WIDTH = 8.4
LINE_HEIGHT = 19
MARGIN = 20

# What each of a terminal's codes does to text.
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill="#8b949e"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
    "36": 'fill="#76d4e8"',
}
PIECE = re.compile(r"\x1b\[(?P<codes>[\d;]+)m(?P<painted>.*?)\x1b\[0m|(?P<plain>[^\x1b]+)")


def transcript() -> list[str]:
    lines = []
    for arguments in COMMANDS:
        result = subprocess.run(
            [sys.executable, EXAMPLE, *arguments],
            env=ENV,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        lines.append(f"\x1b[2m$\x1b[0m \x1b[1msecret-sync {' '.join(arguments)}\x1b[0m")
        lines += [*result.stdout.splitlines(), ""]
    return lines[:-1]


def elements_of(line: str, row: int) -> list[str]:
    """Give each run of words its own place and length, so that the columns hold in any font."""
    elements = []
    column = 0
    for piece in PIECE.finditer(line):
        text = piece["plain"] or piece["painted"]
        codes = piece["codes"].split(";") if piece["codes"] else []
        style = "".join(f" {STYLES[code]}" for code in codes)
        for words in re.finditer(r"\S+( \S+)*", text):
            x = MARGIN + (column + words.start()) * CELL_WIDTH
            y = MARGIN + row * LINE_HEIGHT + 14
            place = f'x="{x:.1f}" y="{y}" textLength="{len(words[0]) * CELL_WIDTH:.1f}"'
            elements.append(f"<text {place}{style}>{html.escape(words[0], quote=False)}</text>")
        column += len(text)
    return elements


def picture() -> str:
    lines = transcript()
    columns = max(len(re.sub(r"\x1b\[[\d;]+m", "", line)) for line in lines)
    width = round(2 * MARGIN + columns * CELL_WIDTH)
    height = 2 * MARGIN + len(lines) * LINE_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#161b22"/>',
        '<g font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" '
        'fill="#e6edf3">',
    ]
    for row, line in enumerate(lines):
        parts += elements_of(line, row)
    return "\n".join([*parts, "</g>", "</svg>", ""])


if __name__ == "__main__":
    (DOCS / "help.svg").write_text(picture())
