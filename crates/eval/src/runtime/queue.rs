//! Items in the order of their numbers, which only rise.

use std::collections::VecDeque;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A tree that is filled in order stays half empty, so this is a list with gaps. The first place is
/// never a gap, and gaps are closed once they are half of the list.
pub(super) struct Queue<T> {
    places: VecDeque<(u64, Option<T>)>,
    len: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { places: VecDeque::new(), len: 0 }
    }
}

impl<T> Queue<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn place_of(&self, number: u64) -> Result<usize, usize> {
        let number_at = |place: usize| self.places.get(place).map(|own| own.0);
        // Where no gap has been closed since its number, its place follows from the last.
        let last = self.places.back().map_or(0, |own| own.0);
        let guess =
            self.places.len().wrapping_sub(1).wrapping_sub(last.wrapping_sub(number) as usize);
        if number_at(guess) == Some(number) {
            return Ok(guess);
        }
        self.places.binary_search_by_key(&number, |(number, _)| *number)
    }

    /// The items whose numbers are above the first, up to the second.
    pub fn between(&self, after: u64, last: u64) -> impl Iterator<Item = (u64, &T)> {
        let [start, end] = [after, last].map(|it| self.places.partition_point(|own| own.0 <= it));
        let places = self.places.range(start..end.max(start));
        places.filter_map(|(number, item)| Some((*number, item.as_ref()?)))
    }

    pub fn insert(&mut self, number: u64, item: T) {
        let is_last = self.places.back().is_none_or(|(last, _)| *last < number);
        let found = if is_last { Err(self.places.len()) } else { self.place_of(number) };
        let replaced = match found {
            Ok(place) => self.places[place].1.replace(item),
            Err(place) => {
                self.places.insert(place, (number, Some(item)));
                None
            }
        };
        self.len += usize::from(replaced.is_none());
    }

    pub fn get(&self, number: u64) -> Option<&T> {
        self.places[self.place_of(number).ok()?].1.as_ref()
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut T> {
        let place = self.place_of(number).ok()?;
        self.places[place].1.as_mut()
    }

    pub fn remove(&mut self, number: u64) -> Option<T> {
        let place = self.place_of(number).ok()?;
        let item = self.places[place].1.take()?;
        self.len -= 1;
        while self.places.pop_front_if(|(_, item)| item.is_none()).is_some() {}
        if self.places.len() > 2 * self.len {
            self.places.retain(|(_, item)| item.is_some());
        }
        Some(item)
    }

    /// The first item whose number is above this one.
    pub fn after(&self, number: u64) -> Option<(u64, &T)> {
        let start = self.place_of(number).map_or_else(|place| place, |place| place + 1);
        self.places.range(start..).find_map(|(number, item)| Some((*number, item.as_ref()?)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.places.iter().filter_map(|(number, item)| Some((*number, item.as_ref()?)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.places.iter_mut().filter_map(|(_, item)| item.as_mut())
    }
}

impl<T: Serialize> Serialize for Queue<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter().collect::<Vec<_>>())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Queue<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let items = Vec::<(u64, T)>::deserialize(input)?;
        if !items.is_sorted_by(|one, next| one.0 < next.0) {
            return Err(D::Error::custom("the numbers do not rise"));
        }
        let places: VecDeque<_> = items.into_iter().map(|(at, item)| (at, Some(item))).collect();
        Ok(Self { len: places.len(), places })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_holds_and_saves_what_an_ordered_map_would() {
        let (mut rng, mut queue, mut map) =
            (ChaCha8Rng::seed_from_u64(1), Queue::default(), BTreeMap::new());
        for number in 1..3000_u64 {
            queue.insert(number, number * 3);
            map.insert(number, number * 3);
            for _ in 0..4 {
                let other = number.saturating_sub(rng.random_range(0..40));
                assert_eq!(
                    queue.after(other),
                    map.range(other + 1..).next().map(|(&at, item)| (at, item))
                );
                assert_eq!(queue.remove(other), map.remove(&other));
            }
            assert!(queue.len() == map.len() && queue.places.len() <= 2 * map.len() + 1);
        }
        assert_eq!(postcard::to_stdvec(&queue), postcard::to_stdvec(&map));
    }
}
