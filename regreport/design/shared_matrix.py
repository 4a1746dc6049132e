"""The design matrices that candidates share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from regreport.arrays import Array
from regreport.design.coding import INTERCEPT, Subterm
from regreport.design.fixed_effects import Absorbed
from regreport.frame.model_frame import ModelFrame

# Work on a matrix grows with the square of its width, so unrelated candidates are kept apart.
_ALWAYS_SHARED = 100
_OPEN_MATRICES = 16  # trying every earlier one would take time quadratic in the candidates


@dataclass(frozen=True, eq=False)
class SharedMatrix:
    """A constant, then the predictors and responses of some candidates."""

    subterms: tuple[Subterm, ...]
    absorbed: Absorbed | None = None  # what is taken out of each column

    @cached_property
    def places(self) -> dict[Subterm, range]:
        ends = accumulate(subterm.width for subterm in self.subterms)
        return {p: range(end - p.width, end) for p, end in zip(self.subterms, ends, strict=True)}

    @cached_property
    def owners(self) -> list[Subterm]:
        """The subterm of each column."""
        return [subterm for subterm in self.subterms for _ in range(subterm.width)]

    @cached_property
    def width(self) -> int:
        return sum(subterm.width for subterm in self.subterms)

    def matrix(
        self,
        model_frame: ModelFrame,
        rows: Array | slice,
        size: int,
        only: Collection[Subterm] = (),
    ) -> Array:
        """Columns by rows, in the user's units. Given `only`, other subterms are zero."""
        matrix = (np.zeros if only else np.empty)((self.width, size))
        for subterm in only or self.subterms:
            place = self.places[subterm]
            matrix[place.start : place.stop] = subterm.columns(model_frame, rows)
        if self.absorbed:
            matrix -= self.absorbed.part(model_frame, rows)
        return matrix


def share_matrices(needs: Sequence[Sequence[Subterm]], rows: int) -> list[SharedMatrix]:
    """A shared matrix for each list of subterms. Lists that overlap enough get the same one."""
    order = dict.fromkeys(chain([INTERCEPT], *needs))
    rank = {subterm: place for place, subterm in enumerate(order)}
    if _width(order) <= _ALWAYS_SHARED:
        return [SharedMatrix(tuple(order))] * len(needs)

    # On few rows, another matrix costs more in calls than it saves in arithmetic.
    least_room = 16 if rows < 10_000 else 6
    unions: list[set[Subterm]] = []
    room: list[int] = []
    homes = [0] * len(needs)
    for at in sorted(range(len(needs)), key=lambda at: -_width(needs[at])):
        subterms = {INTERCEPT, *needs[at]}
        recent = range(len(unions))[-_OPEN_MATRICES:]
        fitting = (home for home in recent if _width(subterms - unions[home]) <= room[home])
        homes[at] = home = next(fitting, len(unions))
        if home == len(unions):
            unions.append(set())
            room.append(max(least_room, 2 * _width(subterms)))
        room[home] -= _width(subterms - unions[home])
        unions[home] |= subterms
    matrices = [SharedMatrix(tuple(sorted(union, key=rank.__getitem__))) for union in unions]
    return [matrices[home] for home in homes]


def _width(subterms: Iterable[Subterm]) -> int:
    return sum(subterm.width for subterm in subterms)
