"""Addresses in Label Studio's web interface."""


def link(studio_url: str, project: int, tab: int) -> str:
    """Opens the labeling stream on one tab."""
    return f"{studio_url}/projects/{project}/data?tab={tab}&labeling=1"


def task_link(studio_url: str, project: int, task: int) -> str:
    return f"{studio_url}/projects/{project}/data?task={task}"
