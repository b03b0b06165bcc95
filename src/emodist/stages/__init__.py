"""The stages of dvc.yaml: read settings and artifacts, call the library, write artifacts."""
