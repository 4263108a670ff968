"""The versioned values that pass between stages. Data only."""
