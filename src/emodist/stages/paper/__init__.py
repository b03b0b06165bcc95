"""The stages of stages/paper/dvc.yaml: the slow tables and the controls."""
