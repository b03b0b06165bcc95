"""Build the priors that the package ships. Nothing here is needed to use one."""
