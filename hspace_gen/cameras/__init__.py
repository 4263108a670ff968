"""Camera rigs."""
