"""The running simulator, and its connections to windows and scripts."""
