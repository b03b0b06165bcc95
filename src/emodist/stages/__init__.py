"""The scripts of the DVC stages: read settings and artifacts, call the library, write artifacts."""
