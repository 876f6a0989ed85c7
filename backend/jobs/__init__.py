"""Background work, run by RQ."""
