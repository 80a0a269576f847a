"""The bundled rulesets. Each is an ordinary plugin."""
