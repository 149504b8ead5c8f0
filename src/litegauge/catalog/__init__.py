"""The list of every kind of result, for `load` and `report`."""
