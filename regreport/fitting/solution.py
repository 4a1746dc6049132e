"""Our own least-squares solve, with rank, aliasing and implicit constants."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri

from regreport.arrays import Array, triangle
from regreport.design.coded import CodedCandidate
from regreport.fitting.degrees_of_freedom import DegreesOfFreedom
from regreport.fitting.reduction import Reduced


@dataclass(frozen=True, eq=False)
class Solution:
    """A model in orthonormal coordinates. Vectors over the matrix apply to its centred columns."""

    coded: CodedCandidate
    reduced: Reduced
    used: list[int]  # the matrix columns that the coordinates were built from, in order
    basis: Array  # shared matrix by coordinates
    target: Array  # the response, as a vector over the matrix
    coordinates: Array
    constant: dict[int, float]  # weights of the matrix columns that add up to 1, if any do

    @property
    def has_constant(self) -> bool:
        """In its span, whether or not the formula has an intercept."""
        return bool(self.constant)

    @property
    def rank(self) -> int:
        """Of its own columns. `df.rank` counts absorbed effects too."""
        return len(self.used)

    @cached_property
    def df(self) -> DegreesOfFreedom:
        absorbed = self.coded.shared.absorbed
        rank = self.rank + (absorbed.projection.rank - 1 if absorbed else 0)
        return DegreesOfFreedom.of(self.reduced.n, rank, self.has_constant)

    @property
    def columns(self) -> Array:
        """The triangle as this model sees it: centred only if a constant makes that free."""
        return self.reduced.R if self.has_constant else self.reduced.uncentred

    @cached_property
    def aliased_columns(self) -> Array:
        """For each of its columns in the matrix, whether earlier ones determine it."""
        estimable = {*self.used, *self.constant}
        return np.array([column not in estimable for column in self.coded.columns], dtype=bool)

    @cached_property
    def aliased(self) -> Array:
        """The same for each coefficient."""
        return self.coded.spread(self.aliased_columns, False)

    @cached_property
    def to_coefficients(self) -> Array:
        """The coefficients of its columns in the matrix, by coordinates."""
        return self.uncentre(self.basis)

    def uncentre(self, vectors: Array, level: float = 0) -> Array:
        """The user's coefficients for vectors over the matrix, raised by a constant `level`."""
        columns, coefficients = self.coded.columns, vectors[self.coded.columns]
        if columns[:1] == [0]:
            coefficients[0] += level - self.reduced.shift @ vectors
        elif self.constant:
            parts = [self.constant.get(column, 0.0) for column in columns]
            coefficients += np.multiply.outer(
                parts, level + vectors[0] - self.reduced.shift @ vectors
            )
        return coefficients

    def project(self, columns: Array) -> Array:
        """Coordinates of reduced columns. Twice over: the basis is only nearly orthonormal."""
        span = self.orthonormal
        coordinates = span.T @ columns
        return coordinates + span.T @ (columns - span @ coordinates)

    @cached_property
    def fitted(self) -> Array:
        return self.basis @ self.coordinates

    @cached_property
    def residual(self) -> Array:
        return self.target - self.fitted

    @cached_property
    def rounding(self) -> float:
        """The size of residual that rounding alone could leave."""
        return float(self.reduced.noise @ (np.abs(self.target) + np.abs(self.fitted)))

    @cached_property
    def orthonormal(self) -> Array:
        """The model's span, among the rows of the triangle."""
        return self.reduced.R @ self.basis

    @cached_property
    def leverage_rounding(self) -> float:
        return 1e-13 + 1e-14 * float((self.reduced.norms @ np.abs(self.basis)).max())


def solve(coded: CodedCandidate, reduced: Reduced) -> Solution:
    """Columns are taken in order, and one that earlier ones determine is aliased."""
    R, shift, columns = reduced.R, reduced.shift, coded.columns
    ordered = columns if columns[:1] == [0] else [0, *columns]
    used, inverse, coordinates = _independent(R, reduced.noise, ordered, coded.response)
    constant = {0: 1.0} if coded.candidate.intercept else _constant(reduced, columns, used, inverse)
    if not constant:
        R = reduced.uncentred
        used, inverse, coordinates = _independent(R, reduced.noise, columns, coded.response)

    basis, target = np.zeros((len(shift), len(used))), np.zeros(len(shift))
    basis[used], target[coded.response] = inverse, 1
    if not constant:
        basis[0], target[0] = shift @ basis, shift[coded.response]
    return Solution(coded, reduced, used, basis, target, coordinates, constant)


def _independent(
    R: Array, noise: Array, columns: list[int], response: int
) -> tuple[list[int], Array, Array]:
    """The columns that rounding cannot explain away, their triangle's inverse, and Q'y."""
    while columns:
        k, own_noise = len(columns), noise[columns]
        upper = triangle(R[:, [*columns, response]])
        sound = _leading(np.abs(upper.diagonal()[:k]) > own_noise)
        inverse = dtrtri(upper[:sound, :sound])[0] if sound else np.empty((0, 0))
        # A small difference of large columns inherits their noise.
        sound = _leading(own_noise[:sound] @ np.abs(inverse) < 1)
        if sound == k:
            return columns, inverse, upper[:k, k]
        recipes = inverse[:sound, :sound] @ upper[:sound, sound + 1 : k]
        inherited = own_noise[sound + 1 :] + own_noise[:sound] @ np.abs(recipes)
        adds = np.linalg.norm(upper[sound:, sound + 1 : k], axis=0) > inherited
        columns = columns[:sound] + np.compress(adds, columns[sound + 1 :]).astype(int).tolist()
    return [], np.empty((0, 0)), np.empty(0)


def _leading(truths: Array) -> int:
    return len(truths) if truths.all() else int(truths.argmin())


def _constant(
    reduced: Reduced, columns: list[int], used: list[int], inverse: Array
) -> dict[int, float]:
    """Weights of the first columns that add up to 1, as a category's dummies do; or nothing."""
    R, shift, noise = reduced.R, reduced.shift, reduced.noise
    for place, column in enumerate(columns):
        if column in used:
            continue
        earlier = [0, *(other for other in columns[:place] if other in used)]
        leading = inverse[: len(earlier), : len(earlier)]
        recipe = leading @ ((R[:, earlier] @ leading).T @ R[:, column])
        uncentre = np.r_[1, -shift[earlier[1:]]]
        left_over = shift[column] + recipe @ uncentre
        inherited = noise[column] + noise[earlier] @ np.abs(recipe)
        if abs(left_over) > inherited * np.linalg.norm(uncentre @ leading):
            return dict(zip([*earlier[1:], column], np.r_[-recipe[1:], 1] / left_over, strict=True))
    return {}
