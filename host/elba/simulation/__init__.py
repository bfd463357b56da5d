"""Simulated metal-oxide sensors: `cases` draws labelled recordings, and `world` runs them live."""
