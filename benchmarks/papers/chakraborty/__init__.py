"""The experiments of Chakraborty, Asking the Right Questions to the Right Users (AAAI 2020)."""
