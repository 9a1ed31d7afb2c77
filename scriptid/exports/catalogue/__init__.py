"""Compares catalogue records with what the pages show, and writes the scripts into them.

Start at `check`. `records` reads a catalogue, `matching` finds each record's documents, `findings`
says where the two disagree, and `updating` chooses what to add to a record.
"""
