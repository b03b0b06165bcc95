"""Rating in a browser: the study, its store, the server and its pages."""
