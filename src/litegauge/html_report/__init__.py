"""report: the results of several commands about one model, as one HTML page.

Its result is in `catalog/report.py`, where `load` and the views can reach it.
"""
