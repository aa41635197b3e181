"""One result as Markdown, HTML, JUnit and terminal text."""
