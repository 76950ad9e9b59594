"""What all attempts share: the `Workshop`, and those of its parts that they take turns at."""
