"""This machine: what its owner allows, its disk, its files and its logs."""
