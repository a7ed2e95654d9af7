"""What every problem shares: the task contract, the environments made from it, and exact models."""
