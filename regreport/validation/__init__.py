"""Errors on rows that a fit did not see. Each way of holding rows out is one class."""
