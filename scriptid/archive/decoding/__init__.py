"""What the formats share: the scan that they return, and the way to gray pixels."""
