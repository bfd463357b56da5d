"""Runs every `check_*` function of the named modules, and prints how each ended, as one JSON object."""

import io
import json
import sys

import harness  # noqa: F401 (first, while `time` is still the real one)

if sys.implementation.name == "micropython":
    print_exception = sys.print_exception
else:
    import traceback

    def print_exception(error, file):
        traceback.print_exception(error, file=file)


outcomes = {}
for module in sys.argv[2:]:
    for name, check in __import__(module).__dict__.items():
        if name.startswith("check_"):
            report = io.StringIO()
            try:
                check()
            except Exception as error:
                print_exception(error, report)
            outcomes[module + "." + name] = report.getvalue()
print(json.dumps(outcomes))
