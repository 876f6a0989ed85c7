"""The ML backend protocol, the dashboard and the API."""
