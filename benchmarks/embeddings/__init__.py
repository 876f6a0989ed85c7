"""Pretrained embeddings against the built-in features."""
