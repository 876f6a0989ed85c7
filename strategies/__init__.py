"""The mathematics of Surelabel: arrays in, arrays out."""
