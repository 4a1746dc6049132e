"""Passes over the rows in blocks: in threads for a frame in memory, or on Dask."""
