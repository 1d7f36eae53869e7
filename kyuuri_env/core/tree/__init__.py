"""A game's tree, in which every card that chance draws is a step of its own."""
