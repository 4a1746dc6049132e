"""A pass over the rows that serves all candidates at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from regreport.execution.blocks import Block, Order, block_rows
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation

_RESIDUALS_PER_BLOCK = 16_000_000  # so that progress shows, and Ctrl-C acts, within a moment


class Job(NamedTuple):
    """Something to add up over the rows. It travels to workers."""

    sum_block: Callable[[Evaluation], Any]
    order: Order


def scan(rows: Rows, batches: Sequence[Batch], jobs: Mapping[str, Job]) -> list[dict[str, Any]]:
    """For each batch, each job's total. Jobs that want the rows in one order share a pass."""
    lines = max(max(len(batch), batch.shared.width) for batch in batches)
    size = min(block_rows(lines), _RESIDUALS_PER_BLOCK // sum(map(len, batches)))
    # A block's sums by level should not outweigh its rows.
    size = max(size, *(len(s.coded.dummies) for batch in batches for s in batch.solutions))
    totals: list[dict[str, Any]] = [{} for _ in batches]
    for order in dict.fromkeys(job.order for job in jobs.values()):
        together = {name: job for name, job in jobs.items() if job.order == order}
        found = rows.sweep(partial(_on_block, batches, together), size, order)
        totals = [earlier | more for earlier, more in zip(totals, found, strict=True)]
    return totals


def _on_block(
    batches: Sequence[Batch], jobs: Mapping[str, Job], block: Block
) -> list[dict[str, Any]]:
    shared, sums = None, []
    for batch in batches:
        if batch.shared is not shared:
            shared, matrix = batch.shared, block.whiten(block.raw(batch.shared), batch.shift)
        on = Evaluation(batch, block, matrix)
        sums.append({name: job.sum_block(on) for name, job in jobs.items()})
    return sums
