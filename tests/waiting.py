import time

POLL_INTERVAL_SECONDS = 0.2


def wait_until(condition, timeout_seconds=45):
    """Return the first true value of `condition`."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {timeout_seconds} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return value
