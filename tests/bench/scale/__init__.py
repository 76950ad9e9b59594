"""Every route, command and tool on a team of the usual size, and on one ten times as large."""
