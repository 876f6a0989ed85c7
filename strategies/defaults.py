"""The defaults of a policy. They are kept out of job.py, so that the commands can read them without importing numpy."""

TARGET = 0.95
MAX_ANSWERS = 7
PRICE = 1.0
ROUND_BUDGET = 100.0

# The first of each is the default.
STRATEGIES = ("default", "bmo", "rmo", "rso", "batch", "rr", "rb", "rw")
SOLVERS = ("direct", "lp")
SELECTIONS = ("entropy", "margin", "density", "random")
