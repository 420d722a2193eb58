"""Words, spans, language data, patterns and slot types. Nothing here knows of intents."""
