"""The built-in technologies, one module or package each."""
