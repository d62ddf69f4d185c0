"""Many runs of a scenario: sweeps and tuning, on this machine's cores or on a cluster."""
