"""Feed-forward networks: weights, cost and derivatives."""
