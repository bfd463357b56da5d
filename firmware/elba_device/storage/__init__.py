"""What outlives a power cut: documents, settings and the event log."""
