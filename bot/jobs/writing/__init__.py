"""The one writer to GitHub."""
