"""Task features: which fields to use, and the matrix made of them."""
