"""What the formats share: `Raster`, the opened page that they return, and pixel conversions."""
