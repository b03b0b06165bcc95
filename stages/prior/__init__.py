"""The stages of stages/prior/dvc.yaml, which rebuild the priors that the package ships."""
