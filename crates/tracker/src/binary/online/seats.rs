//! The experts, and their seats on the two panels that mix them.

use crate::simd::{LANES, Lanes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expert {
    Bank,
    Joint,
    Gradient,
    /// The mixture of the three above.
    Linear,
    Forest,
    Neighbours,
    Stack,
}

/// The expert in each lane of a panel. An expert's share of the seats is its prior weight.
#[derive(Clone, Copy)]
pub(crate) struct Seats([Expert; LANES]);

pub(crate) const LINEAR_SEATS: Seats = {
    use Expert::{Bank, Gradient, Joint};
    Seats([Bank, Joint, Gradient, Joint, Bank, Joint, Bank, Joint])
};

pub(crate) const TOP_SEATS: Seats = {
    use Expert::{Forest, Linear, Neighbours, Stack};
    Seats([Linear, Forest, Stack, Neighbours, Forest, Stack, Linear, Stack])
};

/// A probability, or its log-odds, for each expert.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Opinions<const V: bool>(pub Lanes<V>);

impl<const V: bool> Default for Opinions<V> {
    #[inline(always)]
    fn default() -> Self {
        Self(Lanes::splat(0.5))
    }
}

impl<const V: bool> std::ops::Index<Expert> for Opinions<V> {
    type Output = f32;

    #[inline(always)]
    fn index(&self, expert: Expert) -> &f32 {
        &self.0.0[expert as usize]
    }
}

impl<const V: bool> std::ops::IndexMut<Expert> for Opinions<V> {
    #[inline(always)]
    fn index_mut(&mut self, expert: Expert) -> &mut f32 {
        &mut self.0.0[expert as usize]
    }
}

impl Seats {
    #[inline(always)]
    pub fn panel_of<const V: bool>(self, opinions: &Opinions<V>) -> Lanes<V> {
        Lanes(std::array::from_fn(|lane| opinions[self.0[lane]]))
    }

    /// The opinions of those who sit on `panel`.
    #[inline(always)]
    pub fn opinions_in<const V: bool>(self, panel: Lanes<V>) -> Opinions<V> {
        let mut opinions = Opinions::default();
        (0..LANES).for_each(|lane| opinions[self.0[lane]] = panel.0[lane]);
        opinions
    }

    /// 1 in the expert's seats, and 0 in the others.
    #[inline(always)]
    pub fn of<const V: bool>(self, expert: Expert) -> Lanes<V> {
        Lanes(std::array::from_fn(|lane| f32::from(self.0[lane] == expert)))
    }
}
