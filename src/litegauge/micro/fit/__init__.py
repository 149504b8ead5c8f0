"""fit: will this model run on a microcontroller, and in what arena?"""
