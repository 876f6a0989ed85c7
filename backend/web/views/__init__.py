"""What the lead sees of a project, for the dashboard and the API alike. Nothing here builds a plan."""
