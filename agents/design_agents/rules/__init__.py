"""Simple rules that score well. A learner deserves credit only for what it gains over them."""
