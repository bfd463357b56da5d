"""The fixed-point ELBA detector. One source for MicroPython and CPython; no hardware, no I/O."""
