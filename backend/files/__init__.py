"""The tables that users bring and take away."""
