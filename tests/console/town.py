"""The sightings of the shared site."""


def fill(store):
    pass
