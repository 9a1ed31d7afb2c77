"""Files for other systems: page formats and catalogue records."""
