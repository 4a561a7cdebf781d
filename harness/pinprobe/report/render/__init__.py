"""Show a report: in the terminal, as Markdown, as HTML and as JUnit XML."""
