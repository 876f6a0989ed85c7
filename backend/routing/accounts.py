"""What has been spent. An answer is paid for once, at the price of the day, and deleting it refunds nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Literal

from backend.store.project import Payments


class Accounts:
    """An answer from someone who has no price yet has no amount. It takes the first price that they are given."""

    def __init__(self, payments: Payments) -> None:
        self.answers: Counter[int] = Counter()  # by person
        self._paid: defaultdict[int, float] = defaultdict(float)
        self._unpriced: defaultdict[int, list[int]] = defaultdict(list)  # annotations, by person
        self._known: set[tuple[int, int]] = set()
        self._unsaved: Payments = {}
        for (annotation, user), amount in payments.items():
            self._add(annotation, user, amount)

    def charge_answer(self, annotations: Collection[int], user: int, is_paid: bool = False) -> None:
        """annotations: all that hold an answer of `user` to one task, which count as one.

        If none of them is known, any earlier answer was deleted, and this one is charged as a new answer.
        is_paid: a payment that names no annotation covers it.
        """
        new_ids = sorted(id for id in annotations if (id, user) not in self._known)
        is_new_answer = len(new_ids) == len(annotations) and not is_paid
        for id in new_ids:
            self._unsaved[id, user] = None if is_new_answer and id == new_ids[0] else "duplicate"
            self._add(id, user, self._unsaved[id, user])

    def spent(self, person: int, price: float) -> float:
        return self._paid[person] + price * len(self._unpriced[person])

    def settle(self, prices: Mapping[int, float]) -> Payments:
        """Fix the amounts of the people in `prices`. Returns every payment that has yet to be stored."""
        for person, price in prices.items():
            self._paid[person] = self.spent(person, price)
            self._unsaved |= {(id, person): price for id in self._unpriced.pop(person)}
        unsaved, self._unsaved = self._unsaved, {}
        return unsaved

    def settle_stored(self, person: int, price: float) -> None:
        """Fix the amounts of their answers that were stored without one, and of no newer answer."""
        unpriced = self._unpriced[person]
        stored = {(id, person): price for id in unpriced if (id, person) not in self._unsaved}
        self._unpriced[person] = [id for id in unpriced if (id, person) not in stored]
        self._paid[person] += price * len(stored)
        self._unsaved |= stored

    def _add(self, annotation: int, user: int, amount: float | Literal["duplicate"] | None) -> None:
        self._known.add((annotation, user))
        if isinstance(amount, str):
            return
        self.answers[user] += 1
        if amount is None:
            self._unpriced[user].append(annotation)
        else:
            self._paid[user] += amount
