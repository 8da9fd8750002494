//! A checked experiment, and the runs that it is made of.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use eval::{Scoring, Timing};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use stream_core::{Delay, Task};
use synth::toml_file::{TomlError, TomlFile};
use toml::{Spanned, Value};

use super::definition::ExperimentFile;
use super::{LearnerPlan, Source, StreamPlan, learners, streams};
use crate::contest::Contest;
use crate::engine::set_coverage;
use crate::{Error, TimingOptions, VERSION};

const DEFAULT_REPEATS: u32 = 10;
/// Every run's results are held in memory, at about 15 kB each.
const MAX_RUNS: usize = 1_000_000;

/// Streams, learners and seeds, all found to be usable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The heading of its report.
    pub title: String,
    /// The seed from which each run's derives.
    pub seed: u64,
    /// The number of draws of each generated stream.
    pub repeats: u32,
    /// How many rows late each label arrives.
    pub delay: u64,
    /// The wait and the default label, and any delay by the clock, which then replaces `delay`.
    pub timing: TimingOptions,
    /// What is measured.
    pub scoring: Scoring,
    /// The share of labels that intervals are to hold on streams of numbers, if it is not 0.9.
    pub coverage: Option<f64>,
    /// The streams, in the file's order.
    pub streams: Vec<StreamPlan>,
    /// The learners, in the file's order.
    pub learners: Vec<LearnerPlan>,
}

/// One run, by position in its experiment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunId {
    pub stream: usize,
    pub repeat: u32,
    pub learner: usize,
}

impl Experiment {
    /// Reads and checks an experiment's file. Relative paths in it start at its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(Error::file("read", path))?;
        Self::parse(&path.display().to_string(), &text, |file| Some(path.parent()?.join(file)))
    }

    /// Checks the `text` of an experiment, which messages call `name`. `locate` finds each file that
    /// it names, or returns `None` to leave that stream out.
    pub fn parse(
        name: &str,
        text: &str,
        locate: impl Fn(&Path) -> Option<PathBuf>,
    ) -> Result<Self, Error> {
        let file = TomlFile { name, text };
        let parsed: ExperimentFile = file.parse()?;
        let repeats_span = parsed.repeats.as_ref().map_or(0..0, Spanned::span);
        let is_wrong = |share: &&Spanned<f64>| !(*share.get_ref() > 0.0 && *share.get_ref() < 1.0);
        if let Some(share) = parsed.coverage.as_ref().filter(is_wrong) {
            let message = "`coverage` must be above 0 and below 1, such as 0.9";
            return Err(file.error(share.span(), message).into());
        }
        let mut scoring = Scoring::default();
        scoring.movement = parsed.movement;
        scoring.curve_points = parsed.curve_points.map_or(scoring.curve_points, usize::from);
        let timing = TimingOptions {
            delay: Some(parsed.delay),
            wait: parsed.wait,
            default_label: parsed.default_label.map(|label| match label.into_inner() {
                Value::String(text) => text,
                other => other.to_string(),
            }),
            max_waiting: parsed.max_waiting,
            labels_every: parsed.labels_every,
        };
        let experiment = Self {
            title: parsed.title.unwrap_or_else(|| {
                Path::new(name).file_stem().unwrap_or_default().display().to_string()
            }),
            seed: parsed.seed,
            repeats: parsed.repeats.map_or(DEFAULT_REPEATS, |repeats| repeats.get_ref().get()),
            delay: if let Delay::Rows(rows) = parsed.delay { rows } else { 0 },
            scoring,
            coverage: parsed.coverage.map(Spanned::into_inner),
            learners: plan_each(
                file,
                "learner",
                parsed.learners,
                |entry| learners::plan(file, entry),
                |plan| &plan.name,
            )?,
            streams: plan_each(
                file,
                "stream",
                parsed.streams,
                |entry| streams::plan(file, entry, &timing, &locate),
                |plan| &plan.name,
            )?,
            timing: TimingOptions { delay: timing.delay.filter(|delay| delay.is_time()), ..timing },
        };
        for task in experiment.tasks() {
            let stream = experiment.streams.iter().find(|stream| stream.source.task() == task);
            for learner in &experiment.learners {
                learner.recipe_for(task).map_err(|error| {
                    let stream = stream.map_or("", |stream| &stream.name);
                    file.error(learner.spec.span(), format!("on the stream `{stream}`: {error}"))
                })?;
            }
        }
        if experiment.run_count() > MAX_RUNS {
            let message = format!(
                "{} runs are more than the {MAX_RUNS} that fit in one experiment",
                experiment.run_count()
            );
            return Err(file.error(repeats_span, message).into());
        }
        Ok(experiment)
    }

    /// The number of runs in all.
    pub fn run_count(&self) -> usize {
        self.streams.iter().map(|stream| self.repeats_of(stream).len()).sum::<usize>()
            * self.learners.len()
    }

    /// The tasks of its streams, each once.
    pub(super) fn tasks(&self) -> impl Iterator<Item = Task> {
        let is_there =
            |task: &Task| self.streams.iter().any(|stream| stream.source.task() == *task);
        Task::ALL.into_iter().filter(is_there)
    }

    /// The learners of these runs, which share a stream, ready for its rows.
    pub(super) fn contest(
        &self,
        runs: &[RunId],
        scoring: Scoring,
    ) -> Result<(Contest, Timing), Error> {
        let source = &self.streams[runs[0].stream].source;
        let timing = source.timing(&self.timing_options())?;
        let build = |id: &RunId| {
            let mut learner = self.learners[id.learner].recipe_for(source.task())?.build();
            set_coverage(&mut learner, self.coverage).map(|()| learner)
        };
        let learners: Vec<_> = runs.iter().map(build).collect::<Result<_, Error>>()?;
        Ok((Contest::new(learners, timing, scoring), timing))
    }

    fn repeats_of(&self, stream: &StreamPlan) -> Range<u32> {
        0..if matches!(stream.source, Source::Generated(_)) { self.repeats } else { 1 }
    }

    /// The seed of one draw of a stream, with repeats counted from 0. All learners see the same draw.
    pub fn seed_of(&self, stream: &str, repeat: u32) -> u64 {
        let digest = Sha256::digest(format!("{} {repeat} {stream}", self.seed));
        // 48 bits survive a spreadsheet, and JSON read as floating point.
        digest[..6].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }

    /// Every run, with those that share their rows side by side.
    pub(super) fn run_ids(&self) -> impl Iterator<Item = RunId> {
        let draws =
            self.streams.iter().enumerate().flat_map(|(stream, plan)| {
                self.repeats_of(plan).map(move |repeat| (stream, repeat))
            });
        draws.flat_map(|(stream, repeat)| {
            (0..self.learners.len()).map(move |learner| RunId { stream, repeat, learner })
        })
    }

    /// Whether this experiment has the run, with the same definition and data.
    pub(super) fn has(&self, id: RunId, fingerprint: &str) -> bool {
        id.stream < self.streams.len()
            && id.learner < self.learners.len()
            && self.fingerprint(id) == fingerprint
    }

    /// A digest of all that a run's result depends on, so that a stored one is never stale.
    pub(super) fn fingerprint(&self, id: RunId) -> String {
        let (stream, learner) = (&self.streams[id.stream], &self.learners[id.learner]);
        let names = (VERSION, &stream.name, &learner.name, id.repeat);
        let recipe = learner.recipe_for(stream.source.task()).map(|recipe| recipe.to_string());
        let recipe = format_args!("Recipe({})", recipe.unwrap_or_default());
        let inputs = (stream.source.identity(), self.seed, recipe, self.delay, self.scoring);
        let mut text = format!("{names:?} {inputs:?}");
        // The first release had no such options, and its results must still be found.
        if self.timing != TimingOptions::default() {
            text += &format!(" {:?}", self.timing).replace(", labels_every: None", "");
        }
        if let Some(share) = self.coverage.filter(|_| stream.source.task() == Task::Regression) {
            text += &format!(" {share}");
        }
        format!("{:x}", Sha256::digest(text))
    }

    /// `delay` and `timing` together.
    pub(super) fn timing_options(&self) -> TimingOptions {
        TimingOptions {
            delay: self.timing.delay.or(Some(self.delay.into())),
            ..self.timing.clone()
        }
    }
}

/// Plans each entry of a list, and refuses an empty list or a name that is used twice.
fn plan_each<Entry, Plans: IntoIterator>(
    file: TomlFile<'_>,
    kind: &str,
    entries: Spanned<Vec<Spanned<Entry>>>,
    plan: impl Fn(Spanned<Entry>) -> Result<Plans, TomlError>,
    name_of: fn(&Plans::Item) -> &String,
) -> Result<Vec<Plans::Item>, TomlError> {
    if entries.get_ref().is_empty() {
        return Err(file.error(entries.span(), format!("an experiment needs at least one {kind}")));
    }
    let (mut plans, mut names) = (Vec::new(), HashSet::new());
    for entry in entries.into_inner() {
        let span = entry.span();
        for plan in plan(entry)? {
            if !names.insert(name_of(&plan).clone()) {
                let message = format!(
                    "the {kind} `{}` is listed twice; remove one or give it a `name`",
                    name_of(&plan)
                );
                return Err(file.error(span, message));
            }
            plans.push(plan);
        }
    }
    Ok(plans)
}
