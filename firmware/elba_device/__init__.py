"""The firmware of the handheld."""
