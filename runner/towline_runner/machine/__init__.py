"""This machine: what its owner allows, its disk and its logs."""
