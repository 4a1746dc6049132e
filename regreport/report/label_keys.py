"""Matching the keys of `labels`, `units` and `levels` to a result's columns and levels."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from regreport.design.coding import CodedTerm
from regreport.errors import RegreportError
from regreport.formula.parsing import term_label
from regreport.report.labels import Labels, key_of, level_key
from regreport.report.privacy import Identifiers
from regreport.result.record import Result
from regreport.wording import code

_Categories = dict[str, dict[str, str]]  # each column's levels, by their `level_key`
_NEAR = 0.75
_LONGEST_COMPARED = 200  # letters


def labels_for(
    result: Result,
    identifiers: Identifiers,
    labels: Mapping[Any, Any],
    units: Mapping[Any, Any],
    levels: Mapping[Any, Mapping[Any, Any]],
) -> Labels:
    """A key that is far from any name is let be, so that one dict can serve many reports."""
    given, measured = _as_text(labels), _as_text(units)
    by_column = {
        str(column): {level_key(level): str(text) for level, text in texts.items()}
        for column, texts in levels.items()
    }
    if not (given or measured or by_column):
        return Labels(identifiers=identifiers)
    used, categories = _used_names(result), _public_levels(result, identifiers)
    coded_terms = dict.fromkeys(pair for fit in result.fits for pair in fit.coded.coded_terms)
    columns = {*used, *result.column_names}
    names = columns.union(*(subterm.names for _, subterm in coded_terms))

    _refuse_near_misses("units", measured.keys() - columns, used)
    _refuse_near_misses("levels", by_column.keys() - columns, used)
    for column in by_column.keys() & categories.keys():
        unknown = by_column[column].keys() - categories[column].keys()
        _refuse_near_misses(f'levels["{column}"]', unknown, categories[column].values())
    unmatched = []
    for key in [key for key in given if key not in names]:
        owners = _columns_with_level(key, given[key], categories)
        for column in owners:
            by_column.setdefault(column, {}).setdefault(level_key(key), given[key])
        if not owners:
            unmatched.append(key)
    every_level = [level for own in categories.values() for level in own.values()]
    _refuse_near_misses("labels", unmatched, [*used, *every_level])

    named = {key: text for key, text in given.items() if key in names}
    without_units = Labels(named, {}, by_column, identifiers)
    in_messages = dict(_in_messages(without_units, coded_terms))
    return Labels(named, measured, by_column, identifiers, in_messages)


def _as_text(texts: Mapping[Any, Any]) -> dict[str, str]:
    return {str(key): str(text) for key, text in texts.items()}


def _used_names(result: Result) -> list[str]:
    """The columns and expressions that the formulas or the options use."""
    design = result.design
    names = (name for f in design.summary.factors for name in (*f.columns, key_of(f)))
    return [*dict.fromkeys(names), *design.options.reserved, *design.structure.columns]


def _public_levels(result: Result, identifiers: Identifiers) -> _Categories:
    return {
        key_of(factor.plain): {level_key(level): str(level) for level in info.levels.counts}
        for factor, info in result.design.summary.factors.items()
        if info.levels and factor not in identifiers.factors
    }


def _columns_with_level(key: str, label: str, categories: _Categories) -> list[str]:
    owners = [column for column, own in categories.items() if level_key(key) in own]
    if len(owners) > 1 and re.fullmatch(r"-?[\d.]+", level_key(key)):
        raise RegreportError(
            f"`labels` has `{key}`, which is a level of {code(owners)}, and may mean something "
            f'else in each. Say which: `levels={{"{owners[0]}": {{{key}: "{label}"}}}}`, '
            "or --level on the command line."
        )
    return owners


def _in_messages(labels: Labels, coded_terms: Iterable[CodedTerm]) -> Iterator[tuple[str, str]]:
    """For the terms and coefficients that have anything with a label in them."""
    for term, subterm in coded_terms:
        keys = {key for factor in term for key in (*factor.columns, key_of(factor))}
        if any(key in labels.given or key in labels.levels for key in keys):
            yield term_label(term), labels.of_term(term)
            for at, name in enumerate(subterm.names):
                shown = labels.identifiers.shown(name)
                yield shown, labels.of_coefficient(subterm, at)


def _refuse_near_misses(option: str, keys: Iterable[str], known: Collection[str]) -> None:
    """Names that differ only in their digits, such as years, are no slips of the finger."""

    def comparable(name: str) -> str:
        return name[:_LONGEST_COMPARED].casefold()

    for key in sorted(keys):
        rivals = {comparable(n): n for n in known if re.sub(r"\d", "", n) != re.sub(r"\d", "", key)}
        if nearest := get_close_matches(comparable(key), rivals, n=1, cutoff=_NEAR):
            raise RegreportError(
                f"`{option}` has `{key}`, which is no column or level here. "
                f"Did you mean `{rivals[nearest[0]]}`? If not, leave it out."
            )
