"""Controllers, written as any outsider would write one."""
