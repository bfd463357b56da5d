"""The `elba` command: one thin module for each subcommand."""
