"""From a file, which anyone may have written, to a model."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from regreport.design.coding import INTERCEPT, CodedTerm, Coding, Subterm
from regreport.design.fixed_effects import Absorbed, EffectSet, FixedEffects
from regreport.design.projection import Projection
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import FormulaError, RegreportError
from regreport.formula.curves import CURVES, CurveKind
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.formula.parsing import Term
from regreport.frame.calendar import Calendar
from regreport.frame.clock import ALL_PARTS, SPELLINGS, Clock
from regreport.frame.columns import Kind
from regreport.frame.structure import Structure
from regreport.frame.summary import FactorInfo, Range
from regreport.inference.estimates import Inference
from regreport.inference.levels import LevelCovariance
from regreport.limits import MAX_MODEL_BYTES
from regreport.missing import Missing
from regreport.quiet import quiet_numerics
from regreport.result.evaluation import Promise
from regreport.result.history import History
from regreport.result.inputs import Inputs
from regreport.result.predictor import Predictor
from regreport.result.stored import FORMAT, VERSION, Stored, checksum, why_trust
from regreport.result.stored.entries import DamagedError, Entry
from regreport.result.stored.factors import read_factor
from regreport.wording import code, printable

Factors = Sequence[tuple[Expression, FactorInfo]]


def read_model(path: Path, is_trusted: bool, context: Mapping[str, Any]) -> Stored:
    try:
        file = _open(path)
        with quiet_numerics():
            return _model(file, _scope(file, is_trusted, context), is_trusted)
    except DamagedError as error:
        fault = f"is damaged: {error}. Use a whole copy, or save the model again."
    except RecursionError:
        fault = "is damaged: it is nested too deeply. Save the model again."
    except FormulaError as error:
        fault = f"has a formula that {error}"
    except RegreportError as error:
        fault = str(error)
    raise RegreportError(printable(f"{path} {fault}"))


def _open(path: Path) -> Entry:
    try:
        with path.open("rb") as stream:  # a pipe gives no size, and may never end
            size = path.stat().st_size
            text = b"" if size > MAX_MODEL_BYTES else stream.read(size or MAX_MODEL_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise RegreportError(f"cannot be read: {cause}. Check the path.") from None
    if max(size, len(text)) > MAX_MODEL_BYTES:
        raise RegreportError(
            f"is over the limit of {MAX_MODEL_BYTES:,} bytes, so `model.save` did not write it."
        )
    try:
        content = json.loads(text)
    except ValueError as error:
        raise DamagedError(f"it is not JSON ({error})") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise RegreportError("is not a saved model. Give a file that `model.save` wrote.")
    if (version := Entry(content)["schema_version"].whole(1)) > VERSION:
        raise RegreportError(
            f"is a newer model, of version {version}, and this regreport opens up to version "
            f"{VERSION}. Upgrade regreport."
        )
    try:
        is_whole = content.get("checksum") == checksum(content)
    except ValueError:  # a number that is not finite
        is_whole = False
    if not is_whole:
        raise DamagedError("it has changed since it was saved")
    return Entry(content)


def _scope(file: Entry, is_trusted: bool, context: Mapping[str, Any]) -> Scope:
    """Of the caller's names, only those that the model needs."""
    needs, columns = list(file["needs"].texts()), file["columns"].each()
    names = {
        text: own.value(may_be_function=True) for text, own in file["constants"].named().items()
    }
    names |= {name: context[name] for name in needs if is_trusted and name in context}
    scope = Scope([column["name"].text() for column in columns], names, None)
    entries = (entry["expression"] for entry in (file["response"], *file["factors"].each()))
    sources = [entry.text() for entry in entries if entry]
    file["factors"].require(all(sources))
    if not is_trusted and (trust := why_trust(file["formula"].text(), sources, scope, needs)):
        raise RegreportError(
            f"has a formula that {trust[0]}. If you trust its author, pass `{trust[1]}`."
        )
    if absent := [name for name in needs if name not in context]:
        raise RegreportError(f"has a formula that uses {code(absent)}. Pass that in `context`.")
    return scope


def _model(file: Entry, scope: Scope, is_trusted: bool) -> Stored:
    response = read_factor(file["response"], scope, is_trusted)
    factors = [read_factor(entry, scope, is_trusted) for entry in file["factors"].each()]
    file["factors"].require(len(dict(factors)) == len(factors))
    terms = [_term(entry, factors) for entry in file["terms"].each()]
    subterms = tuple(dict.fromkeys([INTERCEPT, *(subterm for _, subterm in terms)]))
    width, fit, back = sum(s.width for s in subterms), file["fit"], file["back_transform"]
    shift, coordinates = fit["column_means"].numbers(width), fit["coordinates"].numbers(None)
    rank, effects = len(coordinates), file["fixed_effects"]
    absorbed = _absorbed(effects, factors, width) if effects else None
    levels = [
        _of_levels(effects[key], absorbed, rank) for key in ("covariance", "unknowable") if absorbed
    ]
    file["terms"].require(all(subterm is not INTERCEPT for _, subterm in terms[1:]))
    coefficients = np.arange(width)[width - sum(subterm.width for _, subterm in terms) :]
    aliased, ties = np.zeros(0), None
    if own := fit["aliasing"]:
        aliased = own["aliased"].wholes(high=width - 1)
        ties = (
            own["implied"].numbers(rank, width),
            own["scales"].numbers(width),
            own["to_least"].numbers(width),
        )
    predictor = Predictor(
        inputs=_inputs(file, factors, file["factors"].each()),
        outcome=_inputs(file, [response], []),
        coded_terms=terms,
        matrix=SharedMatrix(subterms, absorbed and absorbed.only(range(width))),
        shift=shift,
        basis=fit["basis"].numbers(width, rank),
        geometry=fit["column_root"].numbers(width, width),
        level=fit["response_mean"].number(),
        absorbed=absorbed and absorbed.only([width]),
        has_constant=fit["has_constant"].flag(),
        makers=fit["constant_from"].numbers(width) if fit["constant_from"] else None,
        aliased=np.isin(coefficients, aliased),
        in_matrix=np.ones(len(coefficients), dtype=bool),
        inference=Inference(
            coordinates,
            fit["covariance"].numbers(rank, rank, or_null=True),
            fit["unknowable"].numbers(rank, rank, or_null=True) if fit["unknowable"] else None,
            fit["degrees_of_freedom"].whole(),
            False,
            *levels,
        ),
        residual_variance=fit["residual_variance"].number(or_null=True),
        ties=ties,
        transform=_transform(back, response[0]),
        bias=back["correction"].number(or_null=True) if back["curve"].text() != "linear" else None,
    )
    fit["residual_variance"].require(not predictor.residual_variance < 0)
    own = file["promise"]
    horizon = own["horizon"].whole(1) if own["horizon"] else None
    promise = Promise(own["rmse"].number(or_null=True), own["in_column_units"].flag(), horizon)
    history = _history(file["history"], predictor) if file["history"] else None
    return Stored(file["formula"].text(), predictor, history, promise)


def _inputs(file: Entry, factors: Factors, ranged: list[Entry]) -> Inputs:
    """`ranged` are the factors' entries, if their ranges are wanted."""
    used = {name for factor, _ in factors for name in factor.columns}
    columns = {n: entry for entry in file["columns"].each() if (n := entry["name"].text()) in used}
    kinds = {n: frozenset(entry["types"].texts(get_args(Kind))) for n, entry in columns.items()}
    ends = {
        f: entry["range"]
        for (f, info), entry in zip(factors, ranged, strict=False)
        if info.suffixes
    }
    ends = {factor: own for factor, own in ends.items() if factor.follows_order}
    ends |= {Expression.of_column(n): entry["range"] for n, entry in columns.items() if ranged}
    codes = {}
    for name, entry in file["missing_codes"].named().items():
        codes[name] = tuple(entry.labels())
        entry.require(all(type(each) in (int, float, str) for each in codes[name]))
    return Inputs(
        model=file["name"].text(),
        factors=dict(factors),
        kinds=cast(dict[str, frozenset[Kind]], kinds),
        ranges={each: Range(*own.numbers(2).tolist()) for each, own in ends.items() if own},
        weights=file["weights"].name_or_none(),
        missing=Missing(by_column=codes),
        structure=_structure(file) if any(f.follows_order for f, _ in factors) else Structure(),
    )


def _structure(file: Entry) -> Structure:
    entity = file["entity"].name_or_none()
    if not (time := file["time"]):
        return Structure(entity=entity)
    columns, parts, spelling, step = (
        time["columns"].texts(),
        time["parts"].texts(),
        time["spelling"],
        time["step"],
    )
    time["parts"].require(parts in ALL_PARTS and len(parts) == len(columns))
    step.require(not step or step.number() > 0)
    calendar = Calendar(
        Clock(columns, parts, SPELLINGS[spelling.text(SPELLINGS)] if spelling else None),
        origin=time["origin"].number(),
        step=step.number() if step else None,
        open_days=tuple(time["open_days"].wholes(high=6).tolist()),
        has_holidays=time["has_holidays"].flag(),
    )
    return Structure(calendar, entity, time["is_staggered"].flag())


def _history(entry: Entry, predictor: Predictor) -> History:
    times, entity = entry["times"].numbers(None), predictor.structure.entity
    columns = {name: own.labels() for name, own in entry["columns"].named().items()}
    entry.require(all(len(values) == len(times) for values in columns.values()))
    entry.require(predictor.structure.calendar and (entity is None or entity in columns))
    return History.of_values(times, columns)


def _transform(entry: Entry, response: Expression) -> ResponseTransform:
    column, slope = entry["column"], entry["slope"].number()
    base = Expression.of_column(column.text(response.columns[:1])) if column else response
    entry["slope"].require(slope)
    curve = cast(CurveKind, entry["curve"].text(CURVES))
    return ResponseTransform(response, base, curve, entry["offset"].number(), slope)


def _factors_of(entry: Entry, factors: Factors) -> Term:
    return tuple(each.one_of(factors)[0] for each in entry["factors"].each())


def _term(entry: Entry, factors: Factors) -> CodedTerm:
    term, codings = _factors_of(entry, factors), []
    for own in entry["product_of"].each():
        (factor, info), suffixes = own["factor"].one_of(factors), own["suffixes"].texts()
        places, contrast = info.levels.places if info.levels else None, None
        if places and own["contrast"]:
            contrast = own["contrast"].numbers(len(suffixes), len(places))
        else:
            own.require(len(suffixes) == (len(places) - 1 if places else len(info.suffixes)))
        own.require(suffixes and factor in term)
        codings.append(Coding(factor, suffixes, places, contrast))
    entry.require(bool(term) == bool(codings))
    return term, Subterm(tuple(codings)) if codings else INTERCEPT


def _absorbed(entry: Entry, factors: Factors, width: int) -> Absorbed:
    """With the response after the columns."""
    places, sets = {f: info.levels.places for f, info in factors if info.levels}, []
    for own in entry["sets"].each():
        term, known = (
            _factors_of(own, factors),
            [pd.Index(c.wholes()) for c in own["combinations"].each()],
        )
        own.require(len(term) == len(known) + 1 and {*term} <= places.keys())
        own.require(all(len(each) and each.is_unique for each in known))
        sets.append(EffectSet(term, places, known))
    entry["sets"].require(sets)
    effects = FixedEffects(sets, ())
    entry["sets"].require(effects.sets == sets)
    size, first, crossing = effects.size, sets[0].size, entry["crossing"]
    weights, root = entry["weights"].numbers(size), crossing["root"].numbers(size - first, None)
    entry["weights"].require((weights > 0).all())
    shares = _shares(crossing, first, size - first)
    projection = Projection.restored(weights, shares, root, entry["unlinked"].numbers(size))
    values = np.vstack(
        [entry["of_columns"].numbers(width, size), entry["of_response"].numbers(size)]
    )
    return Absorbed(effects, projection, values, np.empty((0, width + 1)))


def _shares(entry: Entry, first: int, further: int) -> csr_array:
    levels = [own["levels"].wholes(high=further - 1) for own in entry["patterns"].each()]
    pairs = zip(entry["patterns"].each(), levels, strict=True)
    shares = [own["shares"].numbers(len(each)) for own, each in pairs]
    each = entry["pattern"].wholes(first, high=len(levels) - 1)
    sizes = np.array([len(own) for own in levels])
    entry.require(sizes[each].sum() <= MAX_MODEL_BYTES)
    parts = np.concatenate(shares), np.concatenate(levels), np.r_[0, sizes.cumsum()]
    return csr_array(parts, shape=(len(levels), further))[each]


def _of_levels(entry: Entry, absorbed: Absorbed, rank: int) -> LevelCovariance | None:
    if not entry:
        return None
    variances = entry["variances"].numbers(size := absorbed.effects.size, or_null=True)
    cross = entry["with_coordinates"].numbers(size, rank, or_null=True)
    return LevelCovariance.of_independent(variances, cross)
