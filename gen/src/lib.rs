//! machdesc.
