"""How well annotators are judged."""
