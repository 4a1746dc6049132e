"""From a design to every figure of every candidate. Nothing here judges or renders."""
