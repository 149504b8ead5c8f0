"""A report's charts, as inline SVG. Their colours and strokes are the classes of `page.css`."""
