"""How much we take on. Each limit lies above real use and is checked before the work starts."""

MAX_CANDIDATES = 50_000
MAX_TERMS = 5_000
MAX_COLUMNS = 5_000
MAX_SPLITS = 1_000
MAX_FURTHER_LEVELS = 5_000  # of absorbed effects, besides the largest set
MAX_SPLIT_EFFECTS = 250_000_000  # their levels, times columns, times splits
MAX_TABLE_MODELS = 20  # side by side in a journal's table
MAX_EXAMPLES = 50  # worked out in a report
MAX_MODEL_BYTES = 250_000_000  # of a saved model
MAX_LAG = 10_000  # periods of history that a model keeps
MAX_FORECAST_STEPS = 20_000  # with intervals, whose work grows with the square

IDENTIFYING = 0.95  # levels for each row, from which a category is an identifier

# Each fit and refit factorises a square matrix: this bounds their time to a few minutes.
MAX_CUBED_COLUMNS = 200_000_000_000

# Every candidate keeps a few square matrices as wide as itself: this bounds their memory.
MAX_SQUARED_COLUMNS = 250_000_000

# Of the largest value in a term or a response, and its inverse the least. Fourth powers of errors,
# times squares of weights, then stay well inside the range of floats.
MAX_MAGNITUDE = 1e50
MAX_WEIGHT = 1e30
