"""The queries and events of the suite `memory`."""
