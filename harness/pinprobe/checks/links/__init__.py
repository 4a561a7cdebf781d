"""The `links` check."""
