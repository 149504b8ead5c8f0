"""What has to know every kind of result: `load`, and the result of `report`."""
