"""Running the estimators over a log or a recording: `cheetah-robot log estimate`."""
