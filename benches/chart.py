#!/usr/bin/env python3
"""Draw a few rows of the table of race.py as an SVG picture. It reads any Markdown with the table."""

import sys
from dataclasses import dataclass
from html import escape

WIDTH, LEFT, TOP, ROW, BARS_WIDTH = 720, 290, 84, 26, 370
INK, FAINT = "#1f2328", "#59636e"
COLOURS = {"DuckDB": "#c98a00", "Polars": "#2f6fbf"}
LABELS = {
    "long.csv": "CSV of long sets",
    "short.jsonl": "JSONL of short sets",
    "chat.jsonl": "JSONL with chat messages",
    "sheet.csv": "CSV with a column for each tile",
    "shards.jsonl.gz": "A folder of gzip files",
    "convert-events.jsonl": "JSONL to Parquet, with every field",
    "convert-events.csv": "CSV to Parquet, with every field",
    "long.parquet": "Parquet of long sets",
}


@dataclass
class Result:
    label: str
    peer: str
    ratio: float


def results(markdown: str) -> list[Result]:
    """The workloads that have a label, with the best first. The weakest of all must be one."""
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in markdown.splitlines())
    timed = [row for row in rows if len(row) >= 5 and row[3] in COLOURS]
    timed.sort(key=lambda row: -float(row[4]))
    if timed[-1][0] not in LABELS:
        sys.exit(f"give the weakest workload, {timed[-1][0]}, a label")
    return [Result(LABELS[row[0]], row[3], float(row[4])) for row in timed if row[0] in LABELS]


def text(x: float, y: float, words: str, style: str = f'fill="{INK}"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{length:.0f}" height="16" fill="{colour}"/>'


def draw(rows: list[Result]) -> str:
    scale, bottom = BARS_WIDTH / max(row.ratio for row in rows), TOP + ROW * len(rows)
    title = "How many times as fast bounce is as the faster of DuckDB and Polars"
    size = f'width="{WIDTH}" height="{bottom + 32}" viewBox="0 0 {WIDTH} {bottom + 32}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 28, title, f'fill="{INK}" font-size="16" font-weight="bold"'),
        text(16, 48, "bounce scores each set. The peer only adds it up.", f'fill="{FAINT}"'),
    ]
    for place, (peer, colour) in enumerate(COLOURS.items()):
        x = LEFT + 150 * place
        parts.append(bar(x, 60, 12, colour))
        parts.append(text(x + 18, 73, f"against {peer}"))
    even = LEFT + scale
    parts.append(f'<path d="M{even:.0f} {TOP}V{bottom + 4}" stroke="{FAINT}"/>')
    for place, row in enumerate(rows):
        y, length = TOP + ROW * place, row.ratio * scale
        parts += [
            text(LEFT - 8, y + 15, row.label, f'fill="{INK}" text-anchor="end"'),
            bar(LEFT, y + 3, length, COLOURS[row.peer]),
            text(max(LEFT + length, even) + 6, y + 15, f"{row.ratio:.1f}×"),
        ]
    parts.append(text(even, bottom + 20, "same speed", f'fill="{FAINT}" text-anchor="middle"'))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(results(sys.stdin.read())))
