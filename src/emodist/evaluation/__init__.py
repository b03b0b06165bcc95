"""Metrics, splits, cross-validation and paired comparisons."""
