"""Set-up, checks and benchmarks. None of it ships in the wheel."""
