"""The user's package indexes: their settings, their listings and their wheels."""
