"""How long the dashboard takes over a page."""
