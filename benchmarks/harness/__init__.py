"""Runs mest and its peers on the same data, checks their answers and reports the ratios."""
