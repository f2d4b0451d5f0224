"""What a student uses: the scoreboard, hints, watch, submit and the lessons' figures."""
