"""New rows in a fit's own terms, with the rule for those that it has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from regreport.arrays import Array
from regreport.design.fixed_effects import at_levels, is_blind
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, Part, block_rows
from regreport.formula.expression import Expression
from regreport.formula.parsing import term_label
from regreport.frame.model_frame import ModelFrame
from regreport.result.averaging import Novelty
from regreport.result.inputs import UNSEEN_REMEDY, NewRows
from regreport.result.predictor import Predictor
from regreport.wording import code


@dataclass
class Placed:
    """A block of new rows."""

    block: Block
    fitted: Array
    coordinates: Array  # rows by the fit's orthonormal coordinates
    is_unseen: Array
    novelty: Novelty | None = None  # if some rows were averaged
    # Of a forecast: how many times a level's effect counts, and the variance that it inherits.
    gain: Array | float = 1.0
    inherited: Array | float = 0.0


def place(
    predictor: Predictor, model_frame: ModelFrame, new: NewRows, unseen: str
) -> Iterator[Placed]:
    """The usable rows, a block at a time. `unseen` is as in `Model.predict`."""
    for block in Part(model_frame).blocks(block_rows(predictor.matrix.width), ()):
        centred = predictor.centre(block.raw(predictor.matrix).T)
        coordinates = centred @ predictor.basis
        fitted = predictor.values(centred) + predictor.fixed_effects(model_frame, block.rows)
        new_levels = predictor.inputs.unseen(model_frame, block.rows)
        is_unlinked = _is_unlinked(predictor, block)
        is_inestimable = ~predictor.is_estimable(centred, coordinates)
        is_unseen = np.any([is_unlinked, is_inestimable, *new_levels.values()], axis=0)
        placed = Placed(block, fitted, coordinates, is_unseen)
        if is_unseen.any():
            if unseen == "raise":
                at = is_unseen.argmax()
                label = new.index[block.positions[at] - new.start]
                raise _refusal(predictor, label, is_unlinked[at])
            if unseen == "average":
                _average(predictor, placed, new_levels)
            else:
                fitted[is_unseen] = np.nan
        yield placed


def _is_unlinked(predictor: Predictor, block: Block) -> Array:
    """Whether each row has levels of fixed effects that no fitted rows link."""
    if not (absorbed := predictor.absorbed):
        return np.zeros(len(block), dtype=bool)
    codes = absorbed.effects.codes(block.part.model_frame, block.rows)
    return is_blind(absorbed.projection.blind, codes)


def _average(predictor: Predictor, placed: Placed, new_levels: dict[Expression, Array]) -> None:
    """Predict the block's unseen rows afresh, by the fit whose terms vary least."""
    model_frame, chosen = placed.block.part.model_frame, placed.is_unseen
    rows = placed.block.positions[chosen]
    averaging, novelty = predictor.averaging, Novelty.none(len(rows))
    raw = replace(predictor.matrix, absorbed=None).matrix(model_frame, rows, len(rows)).T
    masks = {factor: mask[chosen] for factor, mask in new_levels.items()}
    centred = predictor.centre(averaging.fill(raw, masks, predictor.inputs.factors, novelty))
    fitted = centred @ averaging.slopes + predictor.response_mean * centred[:, 0]

    of_response, of_columns = predictor.absorbed, predictor.matrix.absorbed
    if of_response and of_columns:
        codes = of_response.effects.codes(model_frame, rows)
        effects = of_response.values[0] - averaging.slopes @ of_columns.values
        fitted += at_levels(np.append(effects, 0), codes)  # the average effect is 0
        for own, levels in zip(codes, of_response.effects.places, strict=True):
            weights = of_response.projection.weights[levels]
            novelty.add(own < 0, np.average(effects[levels] ** 2, weights=weights), weights)
        centred -= at_levels(np.pad(of_columns.values, [(0, 0), (0, 1)]), codes).T

    # A row that only breaks a tie between terms has nothing to measure its error by.
    novelty.variances[~np.isfinite(novelty.df)] = np.nan
    placed.fitted[chosen], placed.coordinates[chosen] = fitted, centred @ predictor.basis
    placed.novelty = Novelty.none(len(chosen))
    placed.novelty.variances[chosen], placed.novelty.df[chosen] = novelty.variances, novelty.df


def _refusal(predictor: Predictor, row: object, is_unlinked: bool) -> RegreportError:
    if predictor.absorbed and is_unlinked:
        terms = code(term_label(each.term) for each in predictor.absorbed.effects.sets)
        what = f"the effects of {terms} for row {row}: no fitted rows link its levels"
    else:
        what = f"{code(compress(predictor.names, predictor.aliased))}, which row {row} depends on"
    return RegreportError(
        f'Model "{predictor.inputs.model}" could not estimate {what}. Drop such rows, or '
        f"{UNSEEN_REMEDY}."
    )
