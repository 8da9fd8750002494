//! The online experts of binary classification, which on their own are `auto-fast`.

mod bank;
mod dispatch;
mod experts;
mod forest;
mod joint;
mod memory;
mod neighbours;
mod seats;
mod shallow_tree;
mod stack;
mod state_id;
#[cfg(test)]
mod tests;

pub(crate) use dispatch::{Online, on_this_processor};
pub(crate) use experts::Served;
