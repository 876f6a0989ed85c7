"""When to read what from Label Studio. All but new answers are read in a thread of its own, beside the top-ups."""

import threading

from backend.clock import SYSTEM_CLOCK, Clock
from backend.errors import SurelabelError
from backend.label_studio.labeling_config import follow_form
from backend.label_studio.payloads import News
from backend.label_studio.records import Project
from backend.label_studio.tabs import ensure_tabs
from backend.routing.census import Census
from backend.routing.chore import Chore
from backend.routing.mirror import Mirror
from backend.store.project import ProjectStore
from backend.store.settings import Settings

ANSWERS_SECONDS = 0.5  # without webhooks, while people work
POLL_SECONDS_WITH_WEBHOOKS, POLL_SECONDS = 5, 2
SURVEY_SECONDS = 10
LONGEST_REST_SECONDS, LONGEST_SURVEY_REST_SECONDS = 8, 60  # while people work
WEBHOOK_SECONDS = 5  # an answer that comes with no webhook in this long shows that they are not arriving
MOST_READ_EARLY = 3  # answers, before their webhooks
CENSUS_SECONDS = 60
CENSUS_TASKS_A_SECOND = 100  # large projects are counted less often
CENSUS_PUT_OFF = 10  # times, while people work
TICK_SECONDS, RETRY_SECONDS = 0.02, 1


class SettingsChanged(Exception):
    """The router must start again from what is stored."""


class Watcher:
    def __init__(
        self, store: ProjectStore, settings: Settings, mirror: Mirror, project: Project, clock: Clock = SYSTEM_CLOCK
    ) -> None:
        self.store, self.settings, self.mirror, self.project, self._clock = store, settings, mirror, project, clock
        self.members, self.tabs = store.members(), store.tabs()
        self.webhooks = settings.webhooks  # whether they are arriving, which may differ from how they were set up
        self.synced_at = 0.0
        self.trouble: Exception | None = None  # why the last look failed
        self.people_working = False
        self.writes_pressing = True  # a census then all but stops
        self.queued = set[int]().union(*store.holds().values())  # or just withdrawn
        self.postponed: set[int] = set()  # of those
        self._polling = Chore(20, LONGEST_REST_SECONDS, clock)
        self._surveying = Chore(20, LONGEST_SURVEY_REST_SECONDS, clock)
        self._counting = Chore(2, LONGEST_REST_SECONDS, clock)
        self._answers_read_at = self._heard_at = self._census_at = float("-inf")
        self._unfound = 0  # answers that webhooks announced, less those that were read; either can come first
        self._census: Census | None = None
        self._overlap_rules = [project.overlap_rules] * 2  # at the last two surveys
        self._stopped, self._thread = threading.Event(), threading.Thread(target=self._watch, daemon=True)

    @property
    def tasks_to_load(self) -> int:
        return max(self.mirror.total - len(self.mirror.tasks), 0) if self.mirror.behind else 0

    def start(self) -> None:
        """Returns after the first look."""
        self.look()
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def hear(self, news: list[News]) -> None:
        """Called by the router, which holds the mirror's lock."""
        now, announced = self._clock.get_monotonic_time(), news.count(News.ANSWER)
        if News.PROJECT in news:
            self.survey_soon()
        if News.TASKS in news:
            self._polling.ask_for()
        if announced:
            early = MOST_READ_EARLY if now - self._heard_at < WEBHOOK_SECONDS else 0  # the others' webhooks are lost
            self.webhooks, self._heard_at, self._unfound = True, now, max(self._unfound, -early) + announced
        unannounced = self.people_working and not self.webhooks and now - self._answers_read_at > ANSWERS_SECONDS
        if (announced or unannounced) and self.trouble is None:
            self._unfound -= self.mirror.read_answers(self.queued)
            self._answers_read_at = self._clock.get_monotonic_time()
            if self._unfound > 0:  # it was to a task that is in nobody's queue
                self._polling.ask_for()

    def survey_soon(self) -> None:
        self._surveying.ask_for()

    def _watch(self) -> None:
        while not self._stopped.wait(RETRY_SECONDS if self.trouble else TICK_SECONDS):
            try:
                self.look()
                if self.mirror.changed:
                    self.store.wake_router()
            except Exception as error:  # the router reports it, and decides whether to go on
                self.trouble = error
                self.survey_soon()
            else:
                self.trouble = None

    def look(self) -> None:
        mirror, working = self.mirror, self.people_working
        if surveying := self._surveying.is_due(SURVEY_SECONDS, working):
            with self._surveying.doing():
                self._survey()
        if surveying or self._polling.is_due(POLL_SECONDS_WITH_WEBHOOKS if self.webhooks else POLL_SECONDS, working):
            with self._polling.doing():
                self._poll()
        # A write of our own can cross the first count.
        differ = surveying and mirror.totals_differ() and (self._census is not None or mirror.totals_differ())
        if self._census is None:
            rest = max(CENSUS_SECONDS, len(mirror.tasks) / CENSUS_TASKS_A_SECOND) * (CENSUS_PUT_OFF if working else 1)
            if mirror.behind or self._clock.get_monotonic_time() - self._census_at >= rest:
                self._census = Census(mirror)
            elif differ:
                self._census = Census(mirror, by_totals=True)
        elif self._counting.is_due(LONGEST_REST_SECONDS if self.writes_pressing else 0, working):
            with self._counting.doing():
                self._census.step()
            if self._census.is_over:
                self._census_at = self._census_at if self._census.by_totals else self._clock.get_monotonic_time()
                self._census = None

    def _poll(self) -> None:
        expected, answers = max(self._unfound, 0), self.mirror.poll(self.queued)
        with self.mirror.lock:
            self._unfound -= max(answers, expected)  # what a poll does not find was announced twice
            if answers and self._clock.get_monotonic_time() - self._heard_at > WEBHOOK_SECONDS:
                self.webhooks = False
        self.synced_at = self._clock.get_unix_time()

    def _survey(self) -> None:
        """The project's settings, members, tabs and postponed tasks. Webhooks tell only of the first."""
        studio = self.mirror.project
        self.project = project = studio.read(self.store.uid)
        if project.label_config != self.settings.label_config:
            self._follow_config(project.label_config)
        # Label Studio rewrites every overlap without a trace, and may still be at it when the change first shows.
        if any(rules != project.overlap_rules for rules in self._overlap_rules):
            self._census = Census(self.mirror)
        self._overlap_rules = [self._overlap_rules[-1], project.overlap_rules]
        if (members := studio.members(project.organization)) != self.members:
            self.store.save_members(members)
        if (tabs := ensure_tabs(studio, self.settings.people(members), self.tabs)) != self.tabs:
            self.store.save_tabs(tabs)
        self.tabs, self.members = tabs, members
        self.postponed = studio.postponed(sorted(self.queued))

    def _follow_config(self, config: str) -> None:
        before, options = self.settings.form, self.settings.options
        try:
            form = follow_form(config, before, options.confidence, options.confidence_order)
        except SurelabelError as error:
            again = f"surelabel connect {self.project.id}"
            raise SurelabelError(f"The labeling config has changed. {error} Then run `{again}`.") from error

        def followed(stored: Settings | None) -> Settings:
            if stored is None or stored.form != before:  # Redis was emptied, or somebody has connected again
                raise SettingsChanged
            return stored.model_copy(update={"label_config": config, "form": form})

        with self.mirror.lock:
            if form != before:
                answered = [task for task in self.mirror.tasks.values() if task.annotations]
                for task in answered:
                    task.spoil_stamp()
                self.store.save_tasks(answered, [], cursor=None)
            self.store.update_settings(followed)
            self.trouble = SettingsChanged()
        raise self.trouble
