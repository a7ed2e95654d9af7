"""A design project as a tree of paid inspections: its table of candidates, its optimum, reader and views."""
