"""What is known of microcontrollers: targets, boards, and a model's cycles and flash on them."""
