"""Errors of a transformed response, in the units of the column behind it."""

from dataclasses import dataclass

from regreport.arrays import Array
from regreport.fitting.batch import Evaluation
from regreport.sums import Additive


@dataclass(frozen=True)
class BackTransform(Additive):
    """What the way back needs to know of all rows, for one batch, by each candidate's place."""

    biases: dict[int, float]  # of every transformed response
    log_jacobians: dict[int, float]  # only of those whose errors are converted

    @classmethod
    def of(cls, on: Evaluation) -> "BackTransform":
        root_weights, biases, log_jacobians = on.matrix[0], {}, {}
        for at, solution in enumerate(on.batch.solutions):
            transform = solution.coded.transform
            if transform.curve != "linear":
                bias = transform.bias(on.residuals[at] / root_weights)
                biases[at] = bias @ root_weights**2 / solution.reduced.weight
            if solution.coded.converted:
                base = on.block.part.model_frame.numbers(transform.base, on.block.rows)[0]
                log_jacobians[at] = transform.log_jacobian(base)
        return cls(biases, log_jacobians)

    def errors(self, on: Evaluation, errors: Array, rows: Array | slice = slice(None)) -> Array:
        """Weighted errors on some of the block's rows, on the scale of the comparison."""
        if not self.log_jacobians:
            return errors
        errors, root_weights, block = errors.copy(), on.matrix[0, rows], on.block
        numbers = block.part.model_frame.numbers
        for at in self.log_jacobians:
            coded = on.batch.solutions[at].coded
            response = numbers(coded.candidate.response, block.rows)[0, rows]
            fitted = response - errors[at] / root_weights
            predicted = coded.transform.restore(fitted, self.biases.get(at))
            actual = numbers(coded.transform.base, block.rows)[0, rows]
            errors[at] = (actual - predicted) * root_weights
        return errors
