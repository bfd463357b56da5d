"""Register-level fakes of a board's chips, written from their data sheets.

They run on CPython and on MicroPython, so they import only each other and the standard library.
"""
