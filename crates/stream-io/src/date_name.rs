//! What the name of a column of dates says of when its values are known.

/// Saved models depend on these two lists.
const PLANS: &str = "appointment deadline due estimated eta expected expiration expires expiry \
                     planned promised requested scheduled";
/// So is any other word that ends in `ed`, such as `resolved`.
const OUTCOMES: &str = "actual cancel cancellation churn close completion death discharge done \
                        dropoff end finish known label last outcome paid resolution sold";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DateName {
    Neutral,
    /// Set beforehand, as `due_date` is.
    Plan,
    /// Written down once it has happened, as `resolved_at` is.
    Outcome,
}

impl DateName {
    pub(crate) fn of(name: &str) -> Self {
        let of_word = |word: &[u8]| {
            let is = |listed: &str| word.eq_ignore_ascii_case(listed.as_bytes());
            match word {
                _ if word.len() < 3 => Self::Neutral,
                _ if PLANS.split(' ').any(is) => Self::Plan,
                [.., b'e' | b'E', b'd' | b'D'] => Self::Outcome,
                _ if OUTCOMES.split(' ').any(is) => Self::Outcome,
                _ => Self::Neutral,
            }
        };
        let runs = name.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
        let is_one_word = |a: &u8, b: &u8| a.is_ascii_uppercase() || b.is_ascii_lowercase();
        runs.flat_map(|run| run.chunk_by(is_one_word)).map(of_word).max().unwrap_or(Self::Neutral)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_an_outcome_outweighs_one_of_a_plan() {
        for (names, expected) in [
            ("signup|birth date|calendar|weekend|0", DateName::Neutral),
            ("AppointmentDay|due_date|SCHEDULED_AT|Expected delivery", DateName::Plan),
            ("known|resolved_at|ClosedDate|END_DT|appointment.cancelled", DateName::Outcome),
        ] {
            names.split('|').for_each(|name| assert_eq!(DateName::of(name), expected, "{name}"));
        }
    }
}
