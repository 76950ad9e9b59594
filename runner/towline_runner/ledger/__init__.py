"""What the runner keeps on disk, so that it can be killed at any moment."""
