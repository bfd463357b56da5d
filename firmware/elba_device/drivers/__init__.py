"""One chip each. A board loads only its own."""
