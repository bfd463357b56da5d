"""Board files: one TOML each, installed as `elba_boards`."""
