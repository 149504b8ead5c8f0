"""profile: where does the time go, op by op?"""
