"""What the person holding the device sees, hears and presses."""
