"""Connecting a project, and leaving it as it was found."""
