"""Will it fit: TFLite Micro on the host, and what it needs on a microcontroller."""
