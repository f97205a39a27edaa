"""Sets held as the bits of an integer."""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import or_


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def at_positions(places: Collection[int]) -> int:
    # Setting a bit of an integer would copy all of it.
    octets = bytearray(max(places, default=0) // 8 + 1)
    for place in places:
        octets[place // 8] |= 1 << place % 8
    return int.from_bytes(octets, "little")


def positions(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
