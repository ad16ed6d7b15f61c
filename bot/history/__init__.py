"""Work on a repository's past: sync, train, backtest and sweep."""
