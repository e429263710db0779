"""The Timeline panel: what every pipe of every core does, cycle by cycle."""
