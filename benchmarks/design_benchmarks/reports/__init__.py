"""What a benchmark's results say: statistics, tables, plots and the page."""
