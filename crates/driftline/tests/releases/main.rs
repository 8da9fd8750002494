//! Programs written against each release. None of them is ever edited.

mod r4cf493e;
