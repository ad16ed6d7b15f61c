"""What the bot worked out."""
