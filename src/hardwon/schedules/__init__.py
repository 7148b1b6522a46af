"""What goes on with nobody there: schedules, and the delivery of alerts."""
