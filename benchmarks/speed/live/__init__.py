"""The speed of a live project, through the interfaces that people use."""
