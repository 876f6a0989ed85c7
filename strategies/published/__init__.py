"""The strategies of the two papers, and their baselines, as published."""
