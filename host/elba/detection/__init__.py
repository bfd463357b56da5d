"""The core detector on the host: live steps, replay, fitting and scoring."""
