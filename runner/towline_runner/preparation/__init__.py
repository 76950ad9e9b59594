"""Making a worktree ready for its agent, as its project file says."""
