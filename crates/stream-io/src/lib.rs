//! Files and pipes to rows.
