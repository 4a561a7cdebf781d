"""What a report says, decided once for the terminal, Markdown, HTML and JUnit."""
