//! Rows and labels that have ids: each is taken once, however often it comes.

use stream_core::{Arrival, Event, Time};

use super::input::Input;
use super::join::{EarlyLabel, Key};
use super::ledger::{Entry, Outcome, Print, SAMPLING, seconds};
use super::predictors::{LabelOf, Predictor};
use super::stream_loop::label_of;
use super::{LabelFate, Loop, Observer};
use crate::Reply;

/// What the id of a row says of it.
enum Sighting<A> {
    New(Key, Print),
    /// It is the row of this number, which got this answer.
    Repeat(u64, A),
    /// It is from before the rows that are remembered.
    Forgotten,
}

/// A label that is given by id.
#[derive(Clone, Copy)]
struct Given<L> {
    label: L,
    weight: f64,
    /// When it became known, if it says.
    time: Option<Time>,
    /// Whether it is held back until then.
    is_held: bool,
}

impl<P: Predictor> Loop<P> {
    pub fn begin_input(&mut self) {
        self.input = Input { earlier_rows: self.rows, ..Input::default() };
    }

    /// Where an input has brought labels and no new row, no row will release them, so this does.
    pub fn end_input(&mut self, observer: &mut impl Observer<P>) {
        if self.rows == self.input.earlier_rows {
            if let Some(latest) = self.input.promised_until {
                let within_reach = self.now().saturating_add(self.leaps.tolerance());
                self.release_due(latest.min(within_reach), observer);
                let promised = &self.join.promised;
                let is_promised = |(_, number): &(i64, u64)| promised.contains_key(number);
                for (_, number) in
                    self.tickets.scheduled.extract_if(.., is_promised).collect::<Vec<_>>()
                {
                    let promised = self.join.promised.remove(&number);
                    self.redeem(number, promised, observer);
                }
            }
            self.input.heard_until.into_iter().for_each(|at| self.expire_by_clock(at, observer));
        }
        self.begin_input();
    }

    /// Handles an event that has an id.
    #[inline(never)]
    pub(super) fn handle_named(
        &mut self,
        mut event: Event<'_>,
        observer: &mut impl Observer<P>,
    ) -> Reply {
        let is_joined = event.arrival == Arrival::ById;
        if is_joined {
            event.time = self.follow(&event, observer);
        }
        let (weight, time) =
            (event.record.weight, if is_joined { event.time } else { event.label_time });
        let given =
            label_of(&event).map(|label| Given { label, weight, time, is_held: !is_joined });
        if let Some(given) = given.filter(|_| event.is_label()) {
            if !is_joined && time.is_none() {
                self.input.heard_until = self.clock.map(Time::unix_micros);
            }
            return Reply::Label(self.label(event.id, given, observer));
        }
        let answer = match self.recognise(&event, observer) {
            Sighting::New(key, print) => {
                if !is_joined {
                    self.input.has_fresh_labels |= given.is_some();
                    event.time = self.follow(&event, observer);
                }
                self.predict(event, Some((key, print)), observer)
            }
            Sighting::Repeat(number, answer) => {
                observer.count(|arrivals| arrivals.repeated_rows += 1);
                given.map(|given| self.label_row(number, given, observer));
                answer
            }
            Sighting::Forgotten => {
                observer.count(|arrivals| arrivals.forgotten_rows += 1);
                self.predictor.predict(event.record.row)
            }
        };
        Reply::Answer(answer.into())
    }

    fn recognise(&self, event: &Event<'_>, observer: &mut impl Observer<P>) -> Sighting<P::Answer> {
        let key = self.join.key_of(event.id);
        let print = if event.arrival == Arrival::ById { Print::ANY } else { Print::of(event) };
        let repeat = |entry: &Entry<P>| Sighting::Repeat(entry.row, entry.answer());
        let Some(latest) = self.ledger.latest(key) else {
            return self.recognise_old(key, print, observer);
        };
        if [print, latest.print].contains(&Print::ANY) || print == latest.print {
            return repeat(latest);
        }
        if let Some(earlier) = self.ledger.superseded(key, print) {
            return repeat(earlier);
        }
        // A later export may show the same row with other values.
        if event.time.is_some()
            && print.time == latest.print.time
            && latest.row <= self.input.earlier_rows
        {
            return repeat(latest);
        }
        if self.is_beyond_horizon(print) {
            return Sighting::Forgotten;
        }
        observer.count(|arrivals| arrivals.reused_ids += 1);
        Sighting::New(key, print)
    }

    /// For an id that the ledger does not have.
    fn recognise_old(
        &self,
        key: Key,
        print: Print,
        observer: &mut impl Observer<P>,
    ) -> Sighting<P::Answer> {
        if let Some(number) = self.join.waiting.get(key)
            && let Some(ticket) = self.tickets.waiting.get(number)
        {
            return Sighting::Repeat(number, ticket.contents::<P>().answer);
        }
        if self.is_beyond_horizon(print) {
            return Sighting::Forgotten;
        }
        if print.time == 0 && self.ledger.has_forgotten(key) {
            observer.count(|arrivals| arrivals.relearned_rows += SAMPLING);
        }
        Sighting::New(key, print)
    }

    /// Rows of the present instant are new, even if it has had more than are remembered.
    fn is_beyond_horizon(&self, Print { time, .. }: Print) -> bool {
        time != 0 && Some(time) <= self.ledger.horizon && time < self.now()
    }

    /// Enters the latest row in the ledger.
    pub(super) fn enter(
        &mut self,
        (key, print): (Key, Print),
        answer: &P::Answer,
        label: Option<LabelOf<P>>,
        label_time: Option<Time>,
    ) {
        let outcome = label.map_or(Outcome::Awaited, |label| Outcome::labelled(label, label_time));
        let (key, row, answer) = (key.short(), self.rows, P::Kept::from(answer.clone()));
        self.ledger.push(Entry { key, print, row, answer, outcome });
    }

    /// Takes a label for the latest row with this id, or holds it until there is one.
    fn label(
        &mut self,
        id: &str,
        given: Given<LabelOf<P>>,
        observer: &mut impl Observer<P>,
    ) -> LabelFate {
        let key = self.join.key_of(id);
        let (label, weight) = (given.label, given.weight);
        match self.ledger.latest(key).map(|it| (it.row, it.outcome)) {
            Some((_, Outcome::Unrecorded)) => return counted(LabelFate::Duplicate, observer),
            Some((_, Outcome::Expired)) => return counted(LabelFate::Expired, observer),
            Some((number, _)) => return self.label_row(number, given, observer),
            None => {}
        }
        if let Some(number) = self.join.waiting.get(key) {
            return self.label_row(number, given, observer);
        }
        let Some(early) = self.join.early_label(key) else {
            let time = given.time.filter(|_| given.is_held).map_or(self.now(), Time::unix_micros);
            self.join.hold_early_label(EarlyLabel { key, label, weight, rows: self.rows, time });
            return counted(LabelFate::Waiting, observer);
        };
        let is_same = std::mem::replace(&mut early.label, label) == label;
        let fate = match is_same {
            // A table of outcomes that is given again is still unmatched.
            _ if given.is_held => LabelFate::Waiting,
            true => LabelFate::Duplicate,
            false => LabelFate::Corrected,
        };
        counted(fate, observer)
    }

    /// Takes a label for the row of this number.
    fn label_row(
        &mut self,
        number: u64,
        given: Given<LabelOf<P>>,
        observer: &mut impl Observer<P>,
    ) -> LabelFate {
        let (entry, is_promised) =
            (self.ledger.of_row(number), self.join.promised.contains_key(&number));
        let fate = match entry.map(|entry| &mut entry.outcome) {
            Some(Outcome::Expired) => LabelFate::Expired,
            Some(Outcome::Unrecorded) => LabelFate::Duplicate,
            Some(Outcome::Labelled { label, since, place }) => {
                let time = given.time.map(seconds);
                if *label == given.label || time.is_some_and(|time| time < *since) {
                    return counted(LabelFate::Duplicate, observer);
                }
                let (wrong, place) = (std::mem::replace(label, given.label), place.checked_sub(1));
                *since = time.unwrap_or(*since);
                self.correct(number, [wrong, given.label], place, observer);
                LabelFate::Corrected
            }
            None if is_promised => LabelFate::Duplicate,
            awaited => {
                awaited.into_iter().for_each(|it| *it = Outcome::labelled(given.label, given.time));
                self.take_label(number, given, observer);
                LabelFate::Learned
            }
        };
        counted(fate, observer)
    }

    /// Learns the first label of a waiting row, now or when it is due.
    fn take_label(
        &mut self,
        number: u64,
        Given { label, weight, time, is_held }: Given<LabelOf<P>>,
        observer: &mut impl Observer<P>,
    ) {
        let due = time.filter(|_| is_held && self.clock.is_some()).map(Time::unix_micros);
        let Some(due) = due.or(self.timing.labels_every.map(|_| self.now() + 1)) else {
            return self.redeem(number, Some((label, weight)), observer);
        };
        self.join.promised.insert(number, (label, weight));
        self.tickets.scheduled.insert((due, number));
        self.input.promised_until = self.input.promised_until.max(Some(due));
    }

    /// Gives the latest row the label that came before it, if one did.
    pub(super) fn take_early_label(&mut self, key: Key, observer: &mut impl Observer<P>) {
        if let Some(EarlyLabel { label, weight, time, .. }) = self.join.take_early_label(key) {
            observer.count(|n| n.unmatched_labels = n.unmatched_labels.saturating_sub(1));
            let time = Time::from_unix_micros(time).filter(|_| time > self.now());
            self.label_row(self.rows, Given { label, weight, time, is_held: true }, observer);
        }
    }

    /// Puts the right label wherever the wrong one has got to.
    fn correct(
        &mut self,
        number: u64,
        [wrong, right]: [LabelOf<P>; 2],
        place: Option<u64>,
        observer: &mut impl Observer<P>,
    ) {
        if let Some((promised, _)) = self.join.promised.get_mut(&number) {
            return *promised = right;
        }
        if let Some(entry) = self.ledger.of_row(number) {
            observer.correct(&entry.answer(), wrong, right, self.rows - number);
        }
        self.tickets.amend::<P>(number, &mut self.packing_buffer, |it| it.label = Some(right));
        if let Some(place) = place {
            let [wrong, right] = [wrong, right].map(|label| self.enrol(label));
            self.predictor.learner_mut().correct(place, wrong, right);
        }
    }
}

fn counted<P: Predictor>(fate: LabelFate, observer: &mut impl Observer<P>) -> LabelFate {
    observer.count(|arrivals| match fate {
        LabelFate::Learned => {}
        LabelFate::Duplicate => arrivals.duplicate_labels += 1,
        LabelFate::Corrected => arrivals.corrected_labels += 1,
        LabelFate::Expired => arrivals.late_labels += 1,
        LabelFate::Waiting => arrivals.unmatched_labels += 1,
    });
    fate
}
