"""The experiment of Ni and Ling, "Active Learning with c-Certainty"."""
