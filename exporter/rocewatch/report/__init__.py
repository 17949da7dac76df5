"""Results as people and programs read them: terminal text, JSON and self-contained pages."""
