"""diff MODEL: compare one model on several backends."""
