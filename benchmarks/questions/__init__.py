"""Several questions in a task, and multi-select, on simulated teams."""
