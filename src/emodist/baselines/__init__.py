"""Methods to compare with, a module each."""
