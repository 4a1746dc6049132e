"""The design matrices that candidates share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from regreport.arrays import Array
from regreport.design.coding import INTERCEPT, Piece
from regreport.design.sample import Sample

# Work on a panel grows with the square of its width, so unrelated candidates are kept apart.
_ALWAYS_SHARED = 100
_OPEN_PANELS = 16  # trying every earlier one would take time quadratic in the candidates


@dataclass(frozen=True, eq=False)
class Panel:
    """A constant, then the predictors and responses of some candidates."""

    pieces: tuple[Piece, ...]

    @cached_property
    def places(self) -> dict[Piece, range]:
        ends = accumulate(piece.width for piece in self.pieces)
        return {p: range(end - p.width, end) for p, end in zip(self.pieces, ends, strict=True)}

    @cached_property
    def width(self) -> int:
        return sum(piece.width for piece in self.pieces)

    def matrix(
        self, sample: Sample, rows: Array | slice, size: int, only: Collection[Piece] = ()
    ) -> Array:
        """Columns by rows, in the user's units. Given `only`, other pieces are zero."""
        matrix = (np.zeros if only else np.empty)((self.width, size))
        for piece in only or self.pieces:
            place = self.places[piece]
            matrix[place.start : place.stop] = piece.columns(sample, rows)
        return matrix


def share_panels(needs: Sequence[Sequence[Piece]], rows: int) -> list[Panel]:
    """A panel for each list of pieces. Lists that overlap enough get the same one."""
    order = {INTERCEPT: 0} | {piece: 0 for pieces in needs for piece in pieces}
    rank = {piece: place for place, piece in enumerate(order)}
    if _width(order) <= _ALWAYS_SHARED:
        return [Panel(tuple(order))] * len(needs)

    small = 16 if rows < 10_000 else 6  # on few rows, a panel costs more calls than arithmetic
    unions: list[set[Piece]] = []
    room: list[int] = []
    homes = [0] * len(needs)
    for at in sorted(range(len(needs)), key=lambda at: -_width(needs[at])):
        pieces = {INTERCEPT, *needs[at]}
        recent = range(len(unions))[-_OPEN_PANELS:]
        fitting = (home for home in recent if _width(pieces - unions[home]) <= room[home])
        homes[at] = home = next(fitting, len(unions))
        if home == len(unions):
            unions.append(set())
            room.append(max(small, 2 * _width(pieces)))
        room[home] -= _width(pieces - unions[home])
        unions[home] |= pieces
    panels = [Panel(tuple(sorted(union, key=rank.__getitem__))) for union in unions]
    return [panels[home] for home in homes]


def _width(pieces: Iterable[Piece]) -> int:
    return sum(piece.width for piece in pieces)
