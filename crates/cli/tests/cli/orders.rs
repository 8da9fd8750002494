//! A made-up history of orders, as the tables that a scheduled job is given.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workbench::Workbench;

pub const ROLES: &str = "--id order --time placed --label outcome --label-time settled";
pub const DAY: i64 = 86_400;
/// Midnight on 15 November 2023, in Unix time.
pub const START: i64 = 19_676 * DAY;

#[derive(Clone)]
pub struct Order {
    pub id: String,
    pub placed: i64,
    pub features: String,
    pub outcome: String,
    pub settled: i64,
}

/// A hundred a day, in time order. Several share each instant, and their ids are in no order.
pub fn orders(task: &str, days: i64) -> Vec<Order> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let order = |number: i64| {
        let (amount, shop) = (random.random_range(0..100), random.random_range(0..12));
        let risk = amount + 4 * shop + random.random_range(0..60);
        let outcome = match task {
            "binary" => (if risk > 110 { "returned" } else { "kept" }).to_owned(),
            "multiclass" => format!("grade {}", risk / 17),
            _ => format!("{risk}.5"),
        };
        let placed = START + number / 4 * (DAY / 25);
        let settled = placed + random.random_range(1..2 * DAY);
        let id = format!("o{}", number * 7919 % 100_003);
        Order { id, placed, features: format!("{amount},s{shop}"), outcome, settled }
    };
    (0..100 * days).map(order).collect()
}

pub fn shuffled(orders: &[Order]) -> Vec<Order> {
    let mut orders = orders.to_vec();
    orders.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    orders
}

impl Workbench {
    fn write_table<'a>(
        &self,
        name: &str,
        header: &str,
        orders: impl IntoIterator<Item = &'a Order>,
        line: impl Fn(&Order) -> String,
    ) {
        let lines: String = orders.into_iter().map(|order| line(order) + "\n").collect();
        self.write(name, format!("{header}\n{lines}"));
    }

    pub fn write_history<'a>(&self, name: &str, orders: impl IntoIterator<Item = &'a Order>) {
        self.write_table(name, "order,placed,amount,shop,outcome,settled", orders, |it| {
            format!("{},{},{},{},{}", it.id, it.placed, it.features, it.outcome, it.settled)
        });
    }

    pub fn write_rows<'a>(&self, name: &str, orders: impl IntoIterator<Item = &'a Order>) {
        let line = |it: &Order| format!("{},{},{}", it.id, it.placed, it.features);
        self.write_table(name, "order,placed,amount,shop", orders, line);
    }

    pub fn write_outcomes<'a>(&self, name: &str, orders: impl IntoIterator<Item = &'a Order>) {
        let line = |it: &Order| format!("{},{},{}", it.id, it.outcome, it.settled);
        self.write_table(name, "order,outcome,settled", orders, line);
    }
}
