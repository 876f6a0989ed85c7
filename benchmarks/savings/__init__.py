"""Answers needed to reach the accuracy of five random annotators."""
