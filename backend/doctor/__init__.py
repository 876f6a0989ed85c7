"""`surelabel doctor`: checks that only read."""
