"""The strategies by name, and how any of them learns."""

from strategies.default import Default
from strategies.fitted import Model, Models
from strategies.job import Floats, Job, Policy
from strategies.model import fit
from strategies.published.batch import BATCH_STRATEGIES
from strategies.published.c_certainty import C_CERTAINTY_STRATEGIES
from strategies.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {"default": Default, **C_CERTAINTY_STRATEGIES, **BATCH_STRATEGIES}


def learn(
    job: Job, features: Floats | None, previous: Models | None, policy: Policy, error_models: bool = True
) -> Models:
    """previous: an earlier result to carry on from, realigned to this job.

    error_models: whether to fit them for a strategy that does not read them. The reports on annotators do.
    """
    strategy, models = STRATEGIES[policy.strategy], []
    for part, model in zip(job.parts, previous or [None] * len(job.parts), strict=True):
        if error_models or strategy.reads_error_models:
            model = fit(part, features, model, policy.seed)
        models.append(strategy.study(part, features, model or Model.initial(part), policy))
    return tuple(models)
