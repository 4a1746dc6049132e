"""From a file, which anyone may have written, to a model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from regreport.design.coding import INTERCEPT, CodedTerm, Coding, Subterm
from regreport.design.fixed_effects import Absorbed
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import FormulaError, RegreportError
from regreport.formula.curves import CURVES, CurveKind
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.frame.calendar import Calendar
from regreport.frame.clock import ALL_PARTS, SPELLINGS, Clock
from regreport.frame.columns import Kind
from regreport.frame.structure import Structure
from regreport.frame.summary import FactorInfo, Range, ranged
from regreport.inference.estimates import Inference
from regreport.limits import MAX_MODEL_BYTES
from regreport.missing import Missing
from regreport.quiet import quiet_numerics
from regreport.result.evaluation import Promise
from regreport.result.history import History
from regreport.result.inputs import Inputs
from regreport.result.predictor import Aliasing, Predictor
from regreport.result.stored import FORMAT, VERSION, Stored, checksum, why_trust
from regreport.result.stored.effects import read_absorbed, read_level_covariance
from regreport.result.stored.entries import DamagedError, Entry
from regreport.result.stored.factors import Factors, read_factor, read_term
from regreport.wording import code, printable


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
    predictor = _predictor(file, response, factors)
    history = _history(file["history"], predictor) if file["history"] else None
    return Stored(file["formula"].text(), predictor, history, _promise(file, predictor))


def _promise(file: Entry, predictor: Predictor) -> Promise:
    entry, shifted = file["promise"], {}
    if "shifted" in entry.named():
        shifted = {name: lag.whole(1) for name, lag in entry["shifted"].named().items()}
        entry.require(shifted.keys() <= predictor.inputs.kinds.keys())
    return Promise(
        rmse=entry["rmse"].number(or_null=True),
        is_converted=entry["in_column_units"].flag(),
        horizon=entry["horizon"].whole(1) if entry["horizon"] else None,
        shifted=shifted,
        structure=_structure(file) if shifted else Structure(),
    )


def _predictor(file: Entry, response: tuple[Expression, FactorInfo], factors: Factors) -> Predictor:
    terms = [_term(entry, factors) for entry in file["terms"].each()]
    file["terms"].require(all(subterm is not INTERCEPT for _, subterm in terms[1:]))
    subterms = tuple(dict.fromkeys([INTERCEPT, *(subterm for _, subterm in terms)]))
    fit, back, effects = file["fit"], file["back_transform"], file["fixed_effects"]
    width = sum(subterm.width for subterm in subterms)
    column_means = fit["column_means"].numbers(width)
    coefficients = np.arange(width)[width - sum(subterm.width for _, subterm in terms) :]
    absorbed = read_absorbed(effects, factors, width) if effects else None
    inference = _inference(fit, effects, absorbed)
    rank = len(inference.coordinates)
    aliased, aliasing = np.zeros(0), None
    if own := fit["aliasing"]:
        aliased = own["aliased"].wholes(high=width - 1)
        aliasing = Aliasing(
            own["implied"].numbers(rank, width),
            own["scales"].numbers(width),
            own["to_least"].numbers(width),
        )
    variance = fit["residual_variance"].number(or_null=True)
    fit["residual_variance"].require(not variance < 0)
    return Predictor(
        inputs=_inputs(file, factors, _ranges(file, factors)),
        outcome=_inputs(file, [response], {}),
        coded_terms=terms,
        matrix=SharedMatrix(subterms, absorbed and absorbed.only(range(width))),
        column_means=column_means,
        basis=fit["basis"].numbers(width, rank),
        column_root=fit["column_root"].numbers(width, width),
        response_mean=fit["response_mean"].number(),
        absorbed=absorbed and absorbed.only([width]),
        has_constant=fit["has_constant"].flag(),
        constant_from=fit["constant_from"].numbers(width) if fit["constant_from"] else None,
        aliased=np.isin(coefficients, aliased),
        in_matrix=np.ones(len(coefficients), dtype=bool),
        inference=inference,
        residual_variance=variance,
        aliasing=aliasing,
        transform=_transform(back, response[0]),
        bias=back["correction"].number(or_null=True) if back["curve"].text() != "linear" else None,
    )


def _inference(fit: Entry, effects: Entry, absorbed: Absorbed | None) -> Inference:
    coordinates, unknowable = fit["coordinates"].numbers(None), fit["unknowable"]
    rank, levels, unknowable_levels = len(coordinates), None, None
    if absorbed:
        levels = read_level_covariance(effects["covariance"], absorbed, rank)
        unknowable_levels = read_level_covariance(effects["unknowable"], absorbed, rank)
    return Inference(
        coordinates,
        covariance=fit["covariance"].numbers(rank, rank, or_null=True),
        unknowable=unknowable.numbers(rank, rank, or_null=True) if unknowable else None,
        df=fit["degrees_of_freedom"].whole(),
        levels=levels,
        unknowable_levels=unknowable_levels,
    )


def _ranges(file: Entry, factors: Factors) -> dict[Expression, Range]:
    entries = {Expression.of_column(own["name"].text()): own for own in file["columns"].each()}
    for (factor, info), own in zip(factors, file["factors"].each(), strict=True):
        if factor.follows_order and info.suffixes:
            entries[factor] = own
    ends = {each: entries[each]["range"] for each in ranged(dict(factors)) if each in entries}
    return {each: Range(*own.numbers(2).tolist()) for each, own in ends.items() if own}


def _inputs(file: Entry, factors: Factors, ranges: dict[Expression, Range]) -> Inputs:
    used = {name for factor, _ in factors for name in factor.columns}
    columns = {n: entry for entry in file["columns"].each() if (n := entry["name"].text()) in used}
    kinds = {n: frozenset(entry["types"].texts(get_args(Kind))) for n, entry in columns.items()}
    codes = {}
    for name, entry in file["missing_codes"].named().items():
        codes[name] = tuple(entry.labels())
        entry.require(all(type(each) in (int, float, str) for each in codes[name]))
    return Inputs(
        model=file["name"].text(),
        factors=dict(factors),
        kinds=cast(dict[str, frozenset[Kind]], kinds),
        ranges=ranges,
        weights=file["weights"].name_or_none(),
        missing=Missing(by_column=codes),
        structure=_structure(file) if any(f.follows_order for f, _ in factors) else Structure(),
    )


def _structure(file: Entry) -> Structure:
    entity = file["entity"].name_or_none()
    if not (time := file["time"]):
        return Structure(entity=entity)
    columns, parts = time["columns"].texts(), time["parts"].texts()
    spelling, step = time["spelling"], time["step"]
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


def _term(entry: Entry, factors: Factors) -> CodedTerm:
    term, codings = read_term(entry, factors), []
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
