"""An attempt on this machine: its worktree, its session, and all else that it has."""
