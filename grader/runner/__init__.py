"""Load a student's file in a child process and call its functions."""
