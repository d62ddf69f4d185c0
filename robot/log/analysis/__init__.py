"""What is made from a log: summaries, exports, plots, and a second run of its controller."""
