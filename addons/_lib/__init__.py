"""Plain helpers that know nothing of a run. Private."""
