"""From posed geometry to pictures and label images."""
