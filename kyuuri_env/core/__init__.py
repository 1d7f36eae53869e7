"""What every game shares: the contract, the registry, one step, single games and batches."""
