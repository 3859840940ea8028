"""One record of each kind that race.py times, as the tool that made it would write it."""

import json
import random
import textwrap
import uuid

from oracle import best_by_formula

ID = "<id>"
SHEET_WIDTH, FEWEST_IN_SHEET = 40, 4
WORDS = ["the", "hero", "tile", "odd", "even", "walks", "left", "right", "score", "best", "start"]
PLACES = ["Oslo", "Zürich", '"São Paulo, SP"', "東京", "New York"]


def joined(tiles: list[int], gap: str = ",", form: str = "%d") -> str:
    return gap.join(form % tile for tile in tiles)


def wide_header(width: int, form: str = "%s") -> str:
    return ",".join(form % name for name in ["id", *(f"t{i}" for i in range(width))]) + "\n"


def jsonl(tiles: list[int]) -> str:
    return f'{{"id":{ID},"tiles":[{joined(tiles)}]}}\n'


def csv(tiles: list[int]) -> str:
    return f'{ID},"{joined(tiles)}"\n'


def checked(tiles: list[int]) -> str:
    return f'{ID},"{joined(tiles)}",{best_by_formula(tiles)[0]}\n'


def export_jsonl(tiles: list[int]) -> str:
    return json.dumps({"id": ID, "tiles": tiles, "split": "train"}) + "\n"


def export_csv(tiles: list[int]) -> str:
    return f'{ID},"{tiles}",train\r\n'


def wide(tiles: list[int]) -> str:
    return f"{ID},{joined(tiles)}\n"


def padded(tiles: list[int]) -> str:
    """pandas: a column with a missing value becomes floats."""
    cells = [str(tile) + ".0" * (place >= 20) for place, tile in enumerate(tiles)]
    return f"{ID},{','.join(cells)}{',' * (200 - len(tiles))}\n"


def quoted(tiles: list[int]) -> str:
    return f'"{ID}",' + joined(tiles, form='"%d"') + "\n"


def savetxt(tiles: list[int]) -> str:
    return joined(tiles, form="%.18e") + "\n"


def ndarray(tiles: list[int]) -> str:
    """pandas, with a NumPy array in each cell: aligned, and wrapped inside the quotes."""
    cells = [str(tile).rjust(len(str(max(tiles)))) for tile in tiles]
    lines = (" ".join(cells[first : first + 7]) for first in range(0, len(cells), 7))
    return f'{ID},"[' + "\n ".join(lines) + ']"\n'


def notes(tiles: list[int]) -> str:
    return f'{ID},"{{""by"": ""script""}}","first line\nsecond, last","{tiles}"\n'


def pretty(tiles: list[int]) -> str:
    return textwrap.indent(json.dumps({"id": ID, "tiles": tiles}, indent=2), "  ")


def strings(tiles: list[int]) -> str:
    return f'{{"id":{ID},"tiles":[' + joined(tiles, form='"%d"') + "]}\n"


def zeros(tiles: list[int]) -> str:
    return json.dumps({"id": ID, "tiles": tiles + [0] * (200 - len(tiles))}) + "\n"


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def prompt(tiles: list[int]) -> str:
    """A question for a language model, with escapes in its text, and a nested object."""
    rng = random.Random(str(tiles))
    text = f'{words(rng, 60)}\n\n"{words(rng, 20)}" {tiles}\nAnswer \u2192'
    meta = {"length": len(tiles), "tags": rng.sample(WORDS, 2), "weight": rng.random()}
    return json.dumps({"id": ID, "prompt": text, "tiles": tiles, "meta": meta}) + "\n"


def chat(tiles: list[int]) -> str:
    rng = random.Random(str(tiles))
    turns = [("system", words(rng, 30)), ("user", f"{words(rng, 50)}\n{tiles}")]
    messages = [{"role": role, "content": content} for role, content in turns]
    return json.dumps({"messages": messages, "extra": {"id": ID, "tiles": tiles}}) + "\n"


def loose(tiles: list[int]) -> str:
    """Keys that come and go, in any order, as a hash map writes them."""
    rng = random.Random(str(tiles))
    members: list[tuple[str, object]] = [("id", ID), ("tiles", tiles), ("split", "train")]
    optional: list[tuple[str, object]] = [("note", words(rng, 2)), ("rank", rng.randint(1, 99))]
    members += rng.sample(optional, rng.randint(0, 2))
    return json.dumps(dict(rng.sample(members, len(members)))) + "\n"


def time_of(rng: random.Random) -> str:
    day, hour, minute, second = (rng.randint(1, top) for top in (28, 23, 59, 59))
    return f"2026-03-{day:02}T{hour:02}:{minute:02}:{second:02}Z"


def event_jsonl(tiles: list[int]) -> str:
    rng = random.Random(str(tiles))
    user = {"name": words(rng, 1), "age": rng.randint(9, 99)}
    record = {"id": ID, "at": time_of(rng), "user": user, "tiles": tiles, "weight": rng.random()}
    return json.dumps(record) + "\n"


def event_csv(tiles: list[int]) -> str:
    rng = random.Random(str(tiles))
    key, place = uuid.UUID(int=rng.getrandbits(128)), rng.choice(PLACES)
    return f'{ID},{key},{time_of(rng)},{place},{rng.random():.4f},"{tiles}"\n'


def sheet(tiles: list[int], after: str = "", padding: str = "") -> str:
    """A column for each tile. `after` follows each tile in a column that has gaps."""
    cells = [str(tile) + after * (place >= FEWEST_IN_SHEET) for place, tile in enumerate(tiles)]
    return f"{ID},{','.join(cells + [padding] * (SHEET_WIDTH - len(tiles)))}\n"
