"""The slot for the function that shows a result in a notebook.

Jupyter asks the result itself for its HTML, but the views import the results. So that no import
points back up, `litegauge/__init__.py` puts the function here.
"""

from collections.abc import Callable
from typing import Any

render: Callable[[Any], str]
