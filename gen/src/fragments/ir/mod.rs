//! The typed form of fragments.
