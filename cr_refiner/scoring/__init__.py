"""How well a room answers an edit: requirements, resemblance, and the paper's transport and prior."""
