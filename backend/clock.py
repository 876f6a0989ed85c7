"""The source of time for everything that schedules work, so that tests can replace it."""

import time


class Clock:
    def get_monotonic_time(self) -> float:
        return time.monotonic()

    def get_unix_time(self) -> float:
        return time.time()

    def get_thread_cpu_time(self) -> float:
        return time.thread_time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


SYSTEM_CLOCK = Clock()
