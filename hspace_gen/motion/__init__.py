"""From motion capture on any skeleton to an animation of one body."""
