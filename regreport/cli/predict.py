"""`regreport predict`: a saved model's predictions, beside the rows of a file."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from regreport.cli.data import settings_of
from regreport.cli.new_rows import read_rows, without_codes
from regreport.cli.outputs import check_outputs
from regreport.cli.spreadsheets import to_csv, writer_of
from regreport.formula.usage import measured
from regreport.paths import expanded
from regreport.result.model import LoadedModel
from regreport.result.stored import Stored
from regreport.result.stored.reading import read_model
from regreport.saving import write_all
from regreport.wording import count


def run(given: Namespace) -> int:
    check_outputs(given.output, writer_of, [given.model, Path(given.data)])
    stored = read_model(expanded(given.model), given.trusted, {})
    model, rows = LoadedModel(stored), _read(given, stored)
    options = {"scale": given.scale, "unseen": given.unseen}
    found = model.predict(rows, given.interval, given.level, **options)
    found = found.to_frame("predicted") if isinstance(found, pd.Series) else found
    if gaps := int(found["predicted"].isna().sum()):
        why = "An input is missing, or is one that the model cannot take."
        if stored.predictor.structure.calendar:
            why += " A forecast also needs a row for every period since the fitted ones."
        told = f"No prediction for {count(gaps, 'row')} of {len(rows):,}. {why}"
        print(f"regreport: {told}", file=sys.stderr)
    while found.columns.isin(rows.columns).any():  # as when a file of predictions is the input
        found = found.add_prefix("new_")
    table = pd.concat([rows, found], axis=1)
    if not given.output:
        print(to_csv(table), end="", flush=True)
        return 0
    paths = list(map(expanded, given.output))
    write_all({path: {path: writer_of(path)(table)} for path in paths})
    print(f"Wrote {', '.join(map(str, given.output))}.", file=sys.stderr)
    return 0


def _read(given: Namespace, stored: Stored) -> pd.DataFrame:
    inputs = stored.predictor.inputs
    times = inputs.structure.calendar.columns if inputs.structure.calendar else ()
    weights = [inputs.weights] if inputs.weights and given.interval == "prediction" else []
    used = [*inputs.kinds, *inputs.structure.columns, *weights]
    amounts = [*(name for factor in inputs.factors for name in measured(factor)), *times, *weights]
    rows = read_rows(given.data, settings_of(given), used, amounts, _texts(stored))
    return without_codes(rows, given)


def _texts(stored: Stored) -> dict[str, set[Any]]:
    """The columns that were fitted as text, with such of their levels as the model knows."""
    inputs, levels = stored.predictor.inputs, dict[str, set[Any]]()
    if stored.history and (entity := inputs.structure.entity):
        levels[entity] = {*stored.history.columns[entity]}
    for factor, info in inputs.factors.items():
        if info.levels and (factor.is_column or factor.is_category):
            levels.setdefault(factor.columns[0], set()).update(info.levels.counts)
    texts = {name: own for name, own in levels.items() if all(isinstance(v, str) for v in own)}
    return {name: set() for name, kinds in inputs.kinds.items() if "text" in kinds} | texts
