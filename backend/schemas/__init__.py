"""The names and types of stored data and of API replies. They change only with a new format or a changelog entry."""
