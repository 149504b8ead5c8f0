"""Images and WAV files as a model's input. Pillow and soundfile load only when one is read."""
