"""From a model to its file."""

import ast
import builtins
import json
import logging
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array
from regreport.design.coding import Coding
from regreport.errors import RegreportError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.formula.vocabulary import VOCABULARY
from regreport.frame.clock import SPELLINGS
from regreport.frame.structure import Structure
from regreport.frame.summary import FactorInfo, Range
from regreport.inference.levels import LevelCovariance
from regreport.limits import MAX_MODEL_BYTES
from regreport.result.history import History
from regreport.result.predictor import Predictor
from regreport.result.stored import FORMAT, VERSION, Stored, checksum, why_trust
from regreport.result.stored.values import NotPlainError, decode, encode

Json = dict[str, Any]


def model_file(stored: Stored) -> bytes:
    inputs = stored.predictor.inputs
    refusal = f'Model "{inputs.model}" cannot be saved: it'
    if fault := inputs.unrepeatable:
        raise RegreportError(f"{refusal} {fault}")
    try:
        content = _content(stored)
    except NotPlainError as error:
        raise RegreportError(
            f"{refusal} has a level or a statistic of the type {error}. Convert that column to "
            "text, numbers or dates."
        ) from None
    content["checksum"] = checksum(content)
    entries = (f"{_json(key)}: {_laid_out(value)}" for key, value in content.items())
    file = ("{\n " + ",\n ".join(entries) + "\n}\n").encode(errors="backslashreplace")
    if len(file) > MAX_MODEL_BYTES:
        raise RegreportError(
            f"{refusal} would take {len(file):,} bytes, over the limit of {MAX_MODEL_BYTES:,}. "
            "Use fewer columns, or write its largest category after a |."
        )
    _say_if_trust_is_needed(stored, content)
    return file


def _say_if_trust_is_needed(stored: Stored, content: Json) -> None:
    inputs, outcome = stored.predictor.inputs, stored.predictor.outcome
    constants = {text: decode(v, may_be_function=True) for text, v in content["constants"].items()}
    scope = Scope([*outcome.kinds | inputs.kinds], constants, None)
    sources = [f.source for f in (*outcome.factors, *inputs.factors) if f.source]
    if trust := why_trust(stored.formula, sources, scope, content["needs"]):
        message = 'Model "%s" %s, so its file will open only with `%s`.'
        logging.getLogger("regreport").warning(message, inputs.model, *trust)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _laid_out(value: Any) -> str:
    """One entry to a line, since a line for each number would double the size."""
    if isinstance(value, dict) and value:
        return "{\n  " + ",\n  ".join(f"{_json(k)}: {_json(v)}" for k, v in value.items()) + "\n }"
    if isinstance(value, list) and value:
        return "[\n  " + ",\n  ".join(map(_json, value)) + "\n ]"
    return _json(value)


def _content(stored: Stored) -> Json:
    formula, predictor, history, promise = stored
    inputs, outcome, transform = predictor.inputs, predictor.outcome, predictor.transform
    kinds, structure = outcome.kinds | inputs.kinds, predictor.structure or promise.structure
    constants, needs = _constants([predictor.response, *inputs.factors])
    numbers = {factor: at for at, factor in enumerate(inputs.factors)}
    read = filter(None, [*kinds, inputs.weights, *structure.columns])
    return {
        "format": FORMAT,
        "schema_version": VERSION,
        "name": inputs.model,
        "formula": formula,
        "promise": {
            "rmse": _numbers(promise.rmse),
            "in_column_units": promise.is_converted,
            "horizon": encode(promise.horizon),
            "shifted": promise.shifted,
        },
        "columns": [
            {
                "name": name,
                "types": sorted(own),
                "range": _range(inputs.ranges, Expression.of_column(name)),
            }
            for name, own in kinds.items()
        ],
        "weights": inputs.weights,
        "missing_codes": {n: encode([*codes]) for n in read if (codes := inputs.missing.codes(n))},
        "constants": constants,
        "needs": needs,
        "response": _factor(predictor.response, outcome.factors[predictor.response], {}),
        "back_transform": {
            "column": transform.base.columns[0] if transform.base.is_column else None,
            "curve": transform.curve,
            "offset": float(transform.offset),
            "slope": float(transform.slope),
            "correction": _numbers(predictor.bias),
        },
        "factors": [
            _factor(factor, info, inputs.ranges) for factor, info in inputs.factors.items()
        ],
        "terms": [
            {
                "factors": [numbers[factor] for factor in term],
                "product_of": [_coding(coding, numbers) for coding in subterm.codings],
            }
            for term, subterm in predictor.coded_terms
            if subterm in predictor.matrix.places
        ],
        "fit": _fit(predictor),
        "fixed_effects": _effects(predictor, numbers),
        "entity": structure.entity,
        "time": _time(structure),
        "history": _history(history) if history else None,
    }


def _history(history: History) -> Json:
    columns = {
        name: encode(column.astype(object).where(column.notna(), None).tolist())
        for name, column in history.columns.items()
    }
    return {"times": _numbers(history.times), "columns": columns}


def _constants(expressions: Iterable[Expression]) -> tuple[Json, list[str]]:
    """The plain ones by their text, and the caller's names for those that are not."""
    constants, needs = {}, set()
    for text, value in (pair for each in expressions for pair in each.spelled.items()):
        if value is VOCABULARY.get(text, vars(builtins).get(text, ...)):
            continue
        try:
            decode(stored := encode(value), may_be_function=True)
        except (TypeError, ValueError):
            needs |= {n.id for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Name)}
        else:
            if stored != {"function": text}:
                constants[text] = stored
    return constants, sorted(needs - {"np", "pd"})


def _factor(factor: Expression, info: FactorInfo, ranges: Mapping[Expression, Range]) -> Json:
    learned = []
    for at, key in enumerate(factor.learners()):
        if isinstance(state := info.learned.get(key), dict):
            learned.append({"call": at, "state": {k: encode(v) for k, v in state.items()}})
        elif key in info.learned:
            learned.append({"call": at, "value": encode(state)})
    levels = info.levels
    return {
        "label": factor.label,
        "expression": factor.source or None,
        "columns": list(factor.columns),
        "learned": learned,
        "categories": {
            name: {"levels": encode(own["categories"]), "ordered": bool(own["ordered"])}
            for at, name in enumerate(factor.columns)
            if (own := info.learned.get(f"_column{at}"))
        },
        "uses_other_rows": info.depends_on_other_rows,
        "suffixes": list(info.suffixes),
        "levels": levels and {"values": encode([*levels.places]), "rows": levels.sizes.tolist()},
        "range": _range(ranges, factor) if factor.follows_order else None,
    }


def _range(ranges: Mapping[Expression, Range], of: Expression) -> list[float] | None:
    return [ranges[of].low, ranges[of].high] if of in ranges else None


def _coding(coding: Coding, numbers: Mapping[Expression, int]) -> Json:
    contrast = coding.contrast
    if contrast is not None and np.array_equal(contrast, np.eye(contrast.shape[1])[1:]):
        contrast = None
    return {
        "factor": numbers[coding.factor],
        "suffixes": list(coding.suffixes),
        "contrast": _numbers(contrast),
    }


def _fit(predictor: Predictor) -> Json:
    inference, aliasing = predictor.inference, predictor.aliasing
    return {
        "has_constant": predictor.has_constant,
        "constant_from": _numbers(predictor.constant_from),
        "response_mean": float(predictor.response_mean),
        "column_means": _numbers(predictor.column_means),
        "column_root": _numbers(predictor.column_root),
        "basis": _numbers(predictor.basis),
        "coordinates": _numbers(inference.coordinates),
        "covariance": _numbers(inference.covariance),
        "unknowable": _numbers(inference.unknowable),
        "degrees_of_freedom": int(inference.df),
        "residual_variance": _numbers(predictor.residual_variance),
        "aliasing": aliasing
        and {
            "aliased": predictor.columns[predictor.aliased[predictor.in_matrix]].tolist(),
            "implied": _numbers(aliasing.implied),
            "scales": _numbers(aliasing.scales),
            "to_least": _numbers(aliasing.to_least),
        },
    }


def _effects(predictor: Predictor, numbers: Mapping[Expression, int]) -> Json | None:
    if not (predictor.absorbed and (of_columns := predictor.matrix.absorbed)):
        return None
    projection, inference = of_columns.projection, predictor.inference
    return {
        "sets": [
            {
                "factors": [numbers[factor] for factor in each.term],
                "combinations": [known.tolist() for known in each.combinations],
            }
            for each in of_columns.effects.sets
        ],
        "weights": _numbers(projection.weights),
        "of_response": _numbers(predictor.absorbed.values[0]),
        "of_columns": _numbers(of_columns.values),
        "unlinked": _numbers(projection.blind),
        "crossing": _crossing(projection.shares) | {"root": _numbers(projection.root)},
        "covariance": _of_levels(inference.levels),
        "unknowable": _of_levels(inference.unknowable_levels),
    }


def _crossing(shares: csr_array) -> Json:
    """Each pattern once: a panel has a share for every row, but few patterns of them."""
    shares = shares.sorted_indices()
    levels, amounts = shares.indices.tolist(), shares.data.tolist()
    patterns: dict[tuple[tuple[int, ...], tuple[float, ...]], int] = {}
    each = []
    for start, stop in pairwise(shares.indptr.tolist()):
        pattern = tuple(levels[start:stop]), tuple(amounts[start:stop])
        each.append(patterns.setdefault(pattern, len(patterns)))
    return {"patterns": [{"levels": a, "shares": b} for a, b in patterns], "pattern": each}


def _of_levels(covariance: LevelCovariance | None) -> Json | None:
    """A row has one level, so it needs no more than each one's variance. The root has residuals."""
    if covariance is None:
        return None
    variances = covariance.root.power(2).sum(axis=0)
    return {"variances": _numbers(variances), "with_coordinates": _numbers(covariance.cross)}


def _time(structure: Structure) -> Json | None:
    if not (calendar := structure.calendar):
        return None
    return {
        "columns": list(calendar.columns),
        "parts": list(calendar.clock.parts),
        "spelling": next((k for k, v in SPELLINGS.items() if v == calendar.clock.spelling), None),
        "origin": calendar.origin,
        "step": calendar.step,
        "open_days": list(calendar.open_days),
        "has_holidays": calendar.has_holidays,
        "is_staggered": structure.is_staggered,
    }


def _numbers(values: Array | float | None) -> Any:
    """With null for what is undefined or absent."""
    values = np.asarray(values, dtype=float)
    is_defined = np.isfinite(values)
    return (values if is_defined.all() else np.where(is_defined, values, np.array(None))).tolist()
