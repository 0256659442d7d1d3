//! Back-end passes that know no target.

pub mod schedule;
