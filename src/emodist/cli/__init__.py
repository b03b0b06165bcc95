"""The `emodist` command: its options in `main`, and a module for each subcommand."""
