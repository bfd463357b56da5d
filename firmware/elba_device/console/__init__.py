"""The serial console: lines in and out, commands, and transfers of documents."""
