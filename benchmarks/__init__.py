"""Measurements. The docs give the command for each beside its figures."""
