"""The largest jobs that are taken on from files. They are held in memory."""

import os
import resource
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from backend.errors import SurelabelError
from strategies.job import Floats, Job
from strategies.memory import estimate_peak_bytes

LARGEST_FILE = 2 * 2**30  # bytes
MOST_ANNOTATORS = 20_000
MOST_PAIRS = 10**9  # tasks times annotators
MOST_REPLAYED_PAIRS = 250 * 10**6  # the same times the questions
BASELINE_BYTES = 512 * 2**20  # the interpreter and its libraries
CGROUP_LIMIT_PATHS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def check_size(tasks: int, annotators: int, most_pairs: int = MOST_PAIRS) -> None:
    if annotators > MOST_ANNOTATORS or tasks * annotators > most_pairs:
        raise SurelabelError(
            f"The job has {tasks:,} tasks and {annotators:,} annotators. The limits are {MOST_ANNOTATORS:,} annotators "
            f"and {most_pairs:,} pairs of a task and an annotator.\n"
            "Check that the two columns are not swapped, or else split the job."
        )


def check_memory(jobs: Sequence[Job], features: Floats | None, replay_strategy: str | None = None) -> None:
    """Raise SurelabelError if the estimated peak exceeds `get_memory_limit`. replay_strategy: None for `aggregate`."""
    feature_count = 0 if features is None else features.shape[1]
    required_bytes = BASELINE_BYTES + estimate_peak_bytes(jobs, feature_count, replay_strategy)
    limit_bytes, limit_name = get_memory_limit()
    if required_bytes > limit_bytes:
        raise SurelabelError(
            f"The job needs up to {required_bytes / 2**30:,.1f} GiB of memory, and the limit is "
            f"{limit_bytes / 2**30:,.1f} GiB ({limit_name}). It has {jobs[0].tasks:,} tasks, "
            f"{jobs[0].annotators:,} annotators, {sum(len(job.answers.task) for job in jobs):,} answers and "
            f"{sum(job.classes for job in jobs):,} classes.\n"
            "Split the job by task, select fewer questions with --label, or provide more memory."
        )


def get_memory_limit() -> tuple[int, str]:
    """Return the lowest limit on this process's memory, in bytes, and its name."""
    limits = [(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), "physical memory")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append((address_space, "ulimit -v"))
    for path in CGROUP_LIMIT_PATHS:
        with suppress(OSError, ValueError):  # no such cgroup version, or the value "max"
            limits.append((int(path.read_text(encoding="ascii")), "the container's memory limit"))
    return min(limits)
