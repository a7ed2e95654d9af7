"""The report of any search, and the checks of the room against simulators."""
