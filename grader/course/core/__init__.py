"""What every step of the week shares: the course, a submission and the gradebook."""
