"""What the runner does at the server's orders. The folders above this one have their own."""
