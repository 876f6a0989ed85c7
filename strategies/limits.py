"""The largest forms that are taken on. `python -m benchmarks.questions limits` measures what they cost."""

MOST_CLASSES = 300  # of one question: the team has a weight for every pair of them
MOST_OPTIONS = 200  # of a question that allows several
MOST_MODELS = 250  # in one task: one for each question, or for each option where several may be ticked
