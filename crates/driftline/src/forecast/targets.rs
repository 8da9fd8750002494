//! The series and periods that are to be forecast: those of a horizon, or of a plan.

use stream_core::{Message, Time, message};

use super::history::{History, Rows, combined_column, key_order};
use super::layout::Layout;
use super::options::Repeats;

const MOST_STEPS: usize = 10_000;
const MOST_FORECASTS: usize = 20_000_000;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub period: i64,
    pub time: Time,
    /// From 1, without the periods that are closed.
    pub step: u32,
}

/// The targets of one series.
pub(super) struct Wanted {
    pub keys: Vec<String>,
    /// Its place in the panel, unless it is new.
    pub place: Option<usize>,
    pub targets: Vec<Target>,
}

#[derive(Default)]
pub(super) struct Targets {
    pub series: Vec<Wanted>,
    /// The most periods from a series' last label to one of its targets, and the most steps.
    pub reach: usize,
    pub horizon: usize,
    /// The rows of a plan whose periods already have labels.
    pub past_rows: usize,
}

impl Targets {
    pub fn of_horizon(layout: &Layout<'_>, horizon: usize) -> Result<Self, Message> {
        if !(1..=MOST_STEPS).contains(&horizon) || layout.grid.reach(horizon) > MOST_STEPS {
            return Err(message!(
                "{--horizon} must be from 1 to {} periods, not {}",
                MOST_STEPS,
                horizon
            ));
        }
        let reach = layout.grid.reach(horizon);
        if reach * layout.rows.len() > MOST_FORECASTS {
            return Err(message!(
                "that would be over {} forecasts; shorten {--horizon}, or split the series",
                MOST_FORECASTS
            ));
        }
        let wanted = |(place, rows): (usize, &&Rows)| {
            let (clock, end) = (layout.clock(rows), layout.panel.series[place].end());
            let periods =
                (end..end + reach as i64).filter(|&it| layout.grid.is_open(it)).take(horizon);
            let targets = periods
                .zip(1..)
                .map(|(period, step)| Some(Target { period, time: clock(period)?, step }));
            let targets = targets
                .collect::<Option<_>>()
                .ok_or_else(|| message!("{--horizon} goes past the year 9999; shorten it"))?;
            Ok(Wanted { keys: rows.keys.clone(), place: Some(place), targets })
        };
        let series = layout.rows.iter().enumerate().map(wanted).collect::<Result<_, Message>>()?;
        Ok(Self { series, reach, horizon, past_rows: 0 })
    }

    /// Also gives the panel the plan's columns.
    pub fn of_plan(
        layout: &mut Layout<'_>,
        plan: &History,
        repeats: Option<Repeats>,
    ) -> Result<Self, Message> {
        let mut own = Self::default();
        let place_in_plan = |&column: &usize| {
            plan.columns.iter().position(|it| *it == layout.history.columns[column])
        };
        let columns: Vec<_> = layout.columns.iter().filter_map(place_in_plan).collect();
        let latest = layout.panel.series.iter().position(|it| it.end() == layout.end).unwrap_or(0);
        for planned in &plan.series {
            let place = layout.rows.binary_search_by(|it| key_order(&it.keys, &planned.keys)).ok();
            let (rows, end) = (
                layout.rows[place.unwrap_or(latest)],
                layout.panel.series[place.unwrap_or(latest)].end(),
            );
            let mut placed = Vec::new();
            for (row, time) in planned.times.iter().map(|&it| plan.times[it as usize]).enumerate() {
                match layout.nearest(rows, time) {
                    (_, false) if place.is_some() => return Err(layout.off_grid(planned, time)),
                    (period, _) if period < end => own.past_rows += 1,
                    (period, _) if period - end >= MOST_STEPS as i64 => {
                        return Err(message!(
                            "{} has a row at {}, over {} periods after its last label",
                            planned.name(),
                            plan.text_of(time),
                            MOST_STEPS
                        ));
                    }
                    (period, _) => placed.push((period, row, time)),
                }
            }
            placed.sort_by_key(|it| it.0);
            let (mut targets, mut future, mut step) = (Vec::new(), Vec::<f32>::new(), 0);
            let mut values: Vec<_> = place
                .map_or(&[][..], |it| &layout.panel.series[it].columns)
                .iter()
                .rev()
                .take(columns.len())
                .rev()
                .copied()
                .collect();
            let mut groups = placed.chunk_by(|a, b| a.0 == b.0).peekable();
            for period in end..placed.last().map_or(end, |it| it.0 + 1) {
                let same = groups.next_if(|it| it[0].0 == period);
                step += u32::from(layout.grid.is_open(period) || same.is_some());
                if let Some(same) = same {
                    let value = |(at, &column)| {
                        combined_column(
                            same.iter().map(|it| layout.value(at, planned.column(it.1, column))),
                            repeats.unwrap_or(Repeats::Mean),
                        )
                    };
                    values = columns.iter().enumerate().map(value).collect();
                    let start = layout.grid.gathers.then(|| layout.clock(rows)(period)).flatten();
                    targets.push(Target { period, time: start.unwrap_or(same[0].2), step });
                }
                future.extend(&values);
            }
            let Some(&last) = targets.last() else { continue };
            if let Some(series) = place.map(|it| &mut layout.panel.series[it]) {
                series.columns.truncate(series.labels.len() * columns.len());
                series.columns.extend(future);
                own.reach = own.reach.max((last.period - end) as usize + 1);
            }
            own.horizon = own.horizon.max(last.step as usize);
            own.series.push(Wanted { keys: planned.keys.clone(), place, targets });
        }
        if own.series.is_empty() {
            return Err(message!("{--future} has no row after the last label of its series"));
        }
        own.reach = own.reach.max(1);
        Ok(own)
    }
}
