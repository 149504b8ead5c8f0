"""Will it fit: what TFLite Micro needs on a microcontroller, and how it runs on this machine."""
