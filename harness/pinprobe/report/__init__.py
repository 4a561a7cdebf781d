"""Judge the records into rows and a recommendation, and render them."""
