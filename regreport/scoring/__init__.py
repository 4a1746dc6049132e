"""Fitting, validation and inference, brought together into every figure of each candidate."""
