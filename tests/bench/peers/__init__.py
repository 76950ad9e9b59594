"""Towline beside its peers: the same work, timed by the same code."""
