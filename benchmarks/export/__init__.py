"""An export's size, speed and strength, measured with the helpers in tests/javascript."""
