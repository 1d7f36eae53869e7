"""What every game shares: the contract, the compiled driver, single games and batches."""
