"""What a run leaves: its trace, summary, log and LCM channels."""
