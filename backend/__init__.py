"""Everything in Surelabel that touches the world."""
