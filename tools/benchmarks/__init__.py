"""The groups of tools/benchmark."""
