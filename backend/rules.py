"""How a job is to be run: what `connect`, `set`, `replay` and the API all take, checked in one place."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
lazy import numpy as np

from backend.errors import SurelabelError
from strategies import defaults
lazy from strategies.job import Policy
lazy from strategies.money import Terms

LARGEST = 10**12
MOST_ANSWERS, MOST_QUALIFYING = 100, 1000


def _one_of(names: Sequence[str]) -> AfterValidator:
    return AfterValidator(lambda name: names[names.index(name.casefold())])


_NO_BOOL = BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)
Amount = Annotated[float, Field(ge=0, le=LARGEST), _NO_BOOL]
Count = Annotated[int, Field(ge=0, le=LARGEST), _NO_BOOL]

_AMOUNT, _COUNT = "an amount of 0 or more, such as 2.5, or none", "a whole number of answers, or none"
_WANTED = {
    "target": "a number between 0 and 1, such as 0.95",
    "max_answers": f"a whole number from 1 to {MOST_ANSWERS}",
    "strategy": f"one of {', '.join(defaults.STRATEGIES)}",
    "selection": f"one of {', '.join(defaults.SELECTIONS)}, or none",
    "solver": f"one of {', '.join(defaults.SOLVERS)}",
    "round_budget": "an amount above 0",
    "qualification": f"a whole number of tasks, up to {MOST_QUALIFYING:,}",
    **dict.fromkeys(("budget", "price", "prices", "price_by_accuracy"), _AMOUNT),
    **dict.fromkeys(("cap", "caps"), _COUNT),
}


class Rules(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    target: Annotated[float, Field(gt=0, lt=1)] = defaults.TARGET
    max_answers: Annotated[int, Field(ge=1, le=MOST_ANSWERS), _NO_BOOL] = defaults.MAX_ANSWERS
    strategy: Annotated[str, _one_of(defaults.STRATEGIES)] = defaults.STRATEGIES[0]
    selection: Annotated[str, _one_of(defaults.SELECTIONS)] | None = None
    solver: Annotated[str, _one_of(defaults.SOLVERS)] = defaults.SOLVERS[0]
    round_budget: Annotated[Amount, Field(gt=0)] = defaults.ROUND_BUDGET
    qualification: Annotated[Count, Field(le=MOST_QUALIFYING)] = 0
    budget: Amount | None = None
    prices: dict[str, Amount] = {}  # of an answer, by name
    price: Amount | None = None  # for annotators who are not named
    price_by_accuracy: Amount | None = None  # in its place: this amount times the person's accuracy
    caps: dict[str, Count] = {}
    cap: Count | None = None  # for annotators who are not named

    def changed(self, changes: Mapping[str, Any], people: Collection[str]) -> Self:
        """With the changes made. None removes a value; `prices` and `caps` change only for the people named."""
        values = self.model_dump() | dict(changes)
        for field in changes.keys() & {"prices", "caps"}:
            if not isinstance(changes[field], Mapping):
                raise SurelabelError(f"{field} is {_shown(changes[field])}. Give a value for each of some people.")
            given = {find_person(name, people, field): value for name, value in changes[field].items()}
            values[field] = {name: value for name, value in (getattr(self, field) | given).items() if value is not None}
        shared = [field for field in ("price", "price_by_accuracy") if changes.get(field) is not None]
        if len(shared) > 1:
            raise SurelabelError("A price for everyone and a price by accuracy exclude each other. Give one of them.")
        if shared:
            values |= {"price": None, "price_by_accuracy": None, shared[0]: changes[shared[0]]}
        try:
            return self.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            field, *person = map(str, fault["loc"])
            if field not in _WANTED:
                raise SurelabelError(f"{field[:80]}: {fault['msg']}.") from None
            what = f"{field[:-1]} of {person[0]}" if person else field.replace("_", " ")
            given = values[field][person[0]] if person else values[field]
            raise SurelabelError(f"The {what} is {_shown(given)}. Give {_WANTED[field]}.") from None

    def policy(self, seed: int) -> Policy:
        return Policy(
            self.target, self.max_answers, seed, self.strategy, self.selection, self.round_budget, self.solver
        )

    def terms(self, people: Sequence[str], reviewers: Collection[str] = ()) -> Terms:
        """A reviewer is free and has no cap, unless they are named."""
        price = np.nan if self.price_by_accuracy is not None else defaults.PRICE if self.price is None else self.price
        cap = np.inf if self.cap is None else self.cap
        return Terms(
            prices=np.array([self.prices.get(name, 0 if name in reviewers else price) for name in people], float),
            budget=np.inf if self.budget is None else self.budget,
            caps=np.array([self.caps.get(name, np.inf if name in reviewers else cap) for name in people], float),
            price_per_accuracy=self.price_by_accuracy or 0,
        )

    def has_price(self, name: str) -> bool:
        return name in self.prices or self.price is not None or self.price_by_accuracy is not None


def find_person(name: str, people: Collection[str], what: str) -> str:
    """As it is spelled in `people`."""
    found = [name] if name in people else [known for known in people if known.casefold() == name.strip().casefold()]
    if len(found) != 1:
        known = ", ".join(sorted(people)[:8]) + ", ..." * (len(people) > 8)
        raise SurelabelError(f"{what}: there is nobody named {_shown(name)}. There are: {known}.")
    return found[0]


def _shown(value: object) -> str:
    return f'"{value[:80]}"' if isinstance(value, str) else "missing" if value is None else str(value)[:80]
