"""Timings, each against its peer in the same run. docs/speed.md has the figures."""
