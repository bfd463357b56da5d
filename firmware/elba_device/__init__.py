"""The firmware of the handheld."""

VERSION = "0.1.0"
