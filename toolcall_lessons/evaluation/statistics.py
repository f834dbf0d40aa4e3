"""How much a score on a few questions can tell you."""

import math
from collections.abc import Sequence
from statistics import NormalDist


def confidence_interval(right: int, total: int, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval, which stays sensible near 0% and 100%.

    >>> [round(each, 2) for each in confidence_interval(14, 20)]
    [0.48, 0.85]
    """
    if not 0 <= right <= total or not 0 < confidence < 1:
        raise ValueError("right must be from 0 to total, and confidence between 0 and 1.")
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    middle = (right + z * z / 2) / (total + z * z)
    spread = z * math.sqrt(right * (total - right) / (total or 1) + z * z / 4) / (total + z * z)
    return middle - spread if right else 0.0, middle + spread if right < total else 1.0


def compare(first: Sequence[bool], second: Sequence[bool]) -> tuple[int, int, float]:
    """On the same questions: how many only each got right, and the chance of so uneven a split by luck.

    This is McNemar's exact test.

    >>> compare([True] * 6, [False] * 6)
    (6, 0, 0.03125)
    """
    pairs = list(zip(first, second, strict=True))
    wins, losses = pairs.count((True, False)), pairs.count((False, True))
    as_uneven = sum(math.comb(wins + losses, k) for k in range(min(wins, losses) + 1))
    return wins, losses, min(1.0, 2 * as_uneven / (1 << wins + losses))
