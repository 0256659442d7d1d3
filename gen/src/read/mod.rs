//! Text to syntax, with byte spans.
