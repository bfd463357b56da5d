"""What people look at: readouts, the monitor and reports."""
