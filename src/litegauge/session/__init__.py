"""Drive one worker process, and turn its failures into errors that name the cause."""
