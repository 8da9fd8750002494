//! What was decided about a history, in words.

use report::words::{count, counted};
use stream_core::{Message, message};

use super::layout::Layout;
use super::options::Gaps;
use super::targets::Targets;

fn series(number: usize) -> String {
    format!("{} series", count(number as u64))
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: Vec<_> = names.map(|name| format!("`{}`", name.escape_debug())).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// A forecast from a plan has the names of that table's `planned` columns.
pub(super) fn of(
    layout: &Layout<'_>,
    targets: &Targets,
    seasons: &[usize],
    planned: Option<&[String]>,
) -> Vec<(&'static str, Message)> {
    let Layout { history, grid, panel, .. } = layout;
    let [first, last] = [0, history.times.len() - 1].map(|at| history.text_of(history.times[at]));
    let lengths: Vec<_> = seasons.iter().map(usize::to_string).collect();
    let seasons = if seasons.is_empty() {
        "no season".to_owned()
    } else {
        format!("seasons of {} periods", lengths.join(" and "))
    };
    let mut notes = vec![
        (
            "history",
            message!(
                "{} of {}, from {} to {}",
                counted(history.rows() as u64, "row"),
                series(history.series.len()),
                first,
                last
            ),
        ),
        ("periods", message!("{} apart, with {}", grid.name(), seasons)),
    ];
    let mut note = |heading, number: usize, words: &dyn Fn(usize) -> Message| {
        notes.extend((number > 0).then(|| (heading, words(number))))
    };
    let [closed, in_week] = grid.closed_periods();
    note("closed", closed, &|it| {
        message!("{} of a week's {} periods never have a row, and are skipped", it, in_week)
    });
    note("unfinished", layout.is_cut_short.into(), &|_| {
        message!("the rows stop early in the last period, so it is forecast and not learned")
    });
    note("gaps", layout.gap_count, &|it| match layout.gaps {
        Gaps::Zero => message!(
            "{} without a row, taken as 0; {--gaps missing} takes them as unknown",
            counted(it as u64, "period")
        ),
        Gaps::Missing => message!(
            "{} without a row, taken as unknown; {--gaps zero} takes them as 0",
            counted(it as u64, "period")
        ),
    });
    let known =
        || targets.series.iter().filter_map(|it| it.place).map(|place| &panel.series[place]);
    note("ended", known().filter(|it| it.end() < layout.end).count(), &|it| {
        message!(
            "{} stopped before the last period, and each is forecast from its own last label",
            series(it)
        )
    });
    note("short", known().filter(|it| it.labels.len() < 4).count(), &|it| {
        message!("{} had under 4 periods, and each leans on how the others began", series(it))
    });
    note("new", targets.series.len() - known().count(), &|it| {
        message!(
            "{} had no label, and each gets the recent labels of those that share a key",
            series(it)
        )
    });
    let unlabelled = if planned.is_some() { 0 } else { history.series.len() - panel.series.len() };
    note("empty", unlabelled, &|it| message!("{} had no label, and none is forecast", series(it)));
    note("past", targets.past_rows, &|it| {
        message!(
            "{} of {--future} left out, as their periods are not after the last label",
            counted(it as u64, "row")
        )
    });

    let is_used = |name: &&String| layout.columns.iter().any(|&it| history.columns[it] == **name);
    notes.extend(
        listed(history.columns.iter().filter(is_used)).map(|names| ("known ahead", names.into())),
    );
    let unused = listed(history.columns.iter().filter(|name| !is_used(name)));
    notes.extend(unused.map(|names| {
        ("not used", message!("{}; a column counts only if {--future} gives it too", names))
    }));
    let unknown = listed(planned.into_iter().flatten().filter(|name| !is_used(name)));
    notes.extend(unknown.map(|names| ("not in the history", names.into())));
    notes
}
