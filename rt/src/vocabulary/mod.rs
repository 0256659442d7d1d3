//! The RTL helpers that fragments call by GCC's names.
