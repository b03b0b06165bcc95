"""Score files of any size, a part at a time, here or on a cluster."""
