"""Records on disk, and which of them are current."""
