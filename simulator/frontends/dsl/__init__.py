"""The TBE DSL: whole-tensor calls that the tiler schedules."""
