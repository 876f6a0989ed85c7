"""Spot checks: which tasks to check, what the checks say about certainty, and how right the finished labels are."""
