"""The experiments of the two papers, run on the product's own strategies."""
