"""What defines a core: its parameters, its timetable and its number formats."""
