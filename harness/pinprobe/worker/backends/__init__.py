"""All that imports a framework. Each has a folder, whose `load` returns its `Backend`."""
