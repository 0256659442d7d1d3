//! GCC's RTL vocabulary.
