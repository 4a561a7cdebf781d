"""The means to patch other libraries, and the list of every patch."""
