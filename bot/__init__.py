"""reprobot: the GitHub App, its command line and its sandbox."""
