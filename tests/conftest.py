"""Settings for every test."""

import os

from hypothesis import HealthCheck, settings

# The tests already run on every core. Numerical libraries read these when they are first imported.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[_variable] = "1"

_untimed = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _untimed, derandomize=True, max_examples=40)
settings.register_profile("thorough", _untimed, derandomize=False, max_examples=1000)
settings.load_profile("quick")
