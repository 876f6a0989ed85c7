"""A real Label Studio project, labeled by a simulated team."""
