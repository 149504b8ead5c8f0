"""Spread the work on many models over threads, an executor or a Dask cluster."""
