"""Photos in an order → an MP4: steps along the order, the best photo of each, framed and cross-faded."""
