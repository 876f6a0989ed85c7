"""The one place that knows Redis keys."""
