"""Timings, each against its peer in the same run. `make docs` puts results/ into the docs."""
