"""The router: it mirrors a project, asks the planner, and writes the difference to Label Studio."""
