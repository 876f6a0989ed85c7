from backend.clock import Clock

START_UNIX_TIME = 1_767_225_600  # 2026-01-01T00:00:00Z


class FakeClock(Clock):
    """Advances only in `sleep`."""

    def __init__(self):
        self.elapsed_seconds = 0.0

    def get_monotonic_time(self):
        return self.elapsed_seconds

    def get_unix_time(self):
        return START_UNIX_TIME + self.elapsed_seconds

    def get_thread_cpu_time(self):
        return 0.0

    def sleep(self, seconds):
        self.elapsed_seconds += seconds + 1e-9  # a real sleep also overshoots
