//! The expanded description as JSON, `.md` or standard S-expressions.
