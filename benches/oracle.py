"""Reference answers for the race, which share no code with `bounce`."""

import itertools

Best = tuple[int, int, str]  # score, start, direction


def pick(plays: list[Best]) -> Best:
    return max(plays, key=lambda p: (p[0], -p[1], p[2] == "right"))


def best_by_formula(tiles: list[int]) -> Best:
    """Every candidate start, by the prefix sums under "A play is a distance" in docs/game.md."""
    edge = [0, *itertools.accumulate(t + t % 2 for t in tiles)]
    odd = [i for i, t in enumerate(tiles) if t % 2]
    p = [0, *itertools.accumulate((edge[i] + edge[i + 1]) // 2 for i in odd)]
    n, k, total, plays = len(tiles), len(odd), edge[-1], []
    for g in range(k + 1):
        r = k - g
        start = odd[g - 1] + 1 if g else 0
        if start < n:
            if r <= g:
                score = 2 * (p[k] - 2 * p[g] + p[g - r]) + total - 2 * r
            else:
                score = 2 * (p[2 * g + 1] - 2 * p[g]) - (2 * g + 1)
            plays.append((score - edge[start], start, "right"))
        start = odd[g] - 1 if r else n - 1
        if start >= 0:
            if g <= r:
                score = 2 * (p[2 * g] - 2 * p[g]) - 2 * g
            else:
                score = 2 * (p[k] - 2 * p[g] + p[g - r - 1]) + total - (2 * r + 1)
            plays.append((score + edge[start + 1], start, "left"))
    return pick(plays)
