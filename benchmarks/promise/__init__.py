"""Is `certain` true, and does the accuracy interval cover the truth?"""
