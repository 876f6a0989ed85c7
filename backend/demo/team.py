"""The simulated team, at work in Label Studio."""

from collections.abc import Iterator
from typing import Any

from backend.demo.digits import CONFIG, Digits
from backend.demo.member import Member

REVIEW_SECONDS, SECONDS_A_DOUBT = 6.0, 1.5  # the time on a task that they report: longer for each missing star


class SimulatedTeam:
    """The first account owns the project, and so reviews. It always gives the true label."""

    def __init__(self, url: str, digits: Digits) -> None:
        self.digits = digits
        self.reviewer = Member(url, "simulated-reviewer@example.com")
        self.annotators = [Member(url, f"simulated-{n}@example.com") for n in range(1, len(digits.strengths) + 1)]
        project = {"title": "Digits (simulated team)", "label_config": CONFIG}
        self.project: int = self.reviewer.call("POST", "/api/projects/", project)["id"]
        self.rows: dict[int, int] = {}  # task id -> its row in `digits`
        self._tabs: dict[int, Any] = {}

    def add_tasks(self, count: int) -> None:
        rows = range(len(self.rows), len(self.rows) + count)
        tasks = [{"image": self.digits.images[row]} for row in rows]
        reply = self.reviewer.call("POST", f"/api/projects/{self.project}/import?return_task_ids=true", tasks)
        self.rows |= dict(zip(reply["task_ids"], rows, strict=True))

    def introductions(self) -> Iterator[str]:
        for member, strong in zip(self.annotators, self.digits.strengths, strict=True):
            habit = (
                f"is best at {', '.join(map(str, strong))}" if strong else "is careless, yet always gives five stars"
            )
            yield f"{member.email} {habit}"
        yield f"{self.reviewer.email} does the spot checks, and is always right"

    def take_turns(self) -> int:
        """Everyone answers the next task in their tab, if there is one. Returns how many did."""
        answered = 0
        for column, member in enumerate([*self.annotators, self.reviewer]):
            tab = self._tabs[member.id] = self._tabs.get(member.id) or member.tab(self.project)
            if (task := member.next_task(tab)) and (row := self.rows.get(task["id"])) is not None:
                if member is self.reviewer:
                    member.submit(task["id"], str(self.digits.truth[row]), None, REVIEW_SECONDS)
                else:
                    stars = int(self.digits.stars[row, column])
                    seconds = SECONDS_A_DOUBT * (6 - stars)
                    member.submit(task["id"], str(self.digits.labels[row, column]), stars, seconds)
                answered += 1
        return answered
