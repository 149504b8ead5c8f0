"""The run of a model on the tflite-micro package, which tests what the rules predict."""
