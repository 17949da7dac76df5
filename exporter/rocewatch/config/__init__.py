"""The one YAML format that every command reads."""
