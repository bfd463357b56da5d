"""Recordings: the type, its readers and its writer."""
