"""Reading users' files, finding shipped ones, and explaining what is wrong with either."""
