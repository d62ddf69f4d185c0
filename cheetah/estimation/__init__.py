"""StateEstimatorContainer and its estimators."""
