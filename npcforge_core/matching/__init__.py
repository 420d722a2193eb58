"""The built-in matchers, and what any matcher is given and gives back."""
