"""How fast Surelabel is, beside its peers."""
