"""What any of the programs needs of its operating system: processes, sockets, priorities."""
