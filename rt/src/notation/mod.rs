//! RTL to and from GCC's notation.
