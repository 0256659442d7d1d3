//! C to the typed form.
