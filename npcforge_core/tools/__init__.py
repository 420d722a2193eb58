"""Tools, which do what a reply proposes, and the gate in front of them."""
