"""Standard errors, diagnostics and nested tests. Each covariance is one class."""
