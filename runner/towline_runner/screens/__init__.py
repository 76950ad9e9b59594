"""What is on a launch's terminal, worked out from what it has printed."""
