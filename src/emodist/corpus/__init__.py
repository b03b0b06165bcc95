"""Files in, a corpus out."""
