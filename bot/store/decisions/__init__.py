"""What people decided, and what the bot did on each issue."""
