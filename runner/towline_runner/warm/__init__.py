"""Warm worktrees: for a project that asks, one is kept ready, so that a start only names it."""
