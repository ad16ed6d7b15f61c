"""What people ask for, on the dashboard or by a command."""
