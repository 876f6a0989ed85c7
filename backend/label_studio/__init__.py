"""The one place that knows Label Studio's API and its JSON."""
