"""Assembling a building from a catalogue of components."""
