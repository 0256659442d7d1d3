//! A port's macros, enums, variables and prototypes.
