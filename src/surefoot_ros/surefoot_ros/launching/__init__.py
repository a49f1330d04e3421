"""What the launch files share. Like the graph, it has to import under the system's Python."""
