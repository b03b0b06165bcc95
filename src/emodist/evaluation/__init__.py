"""Metrics, splits and paired comparisons."""
