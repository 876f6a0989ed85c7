"""What the default strategy makes of prices and budgets."""
