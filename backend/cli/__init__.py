"""The `surelabel` command. Modules here import heavy libraries lazily, so that start-up is quick."""
