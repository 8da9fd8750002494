//! The paper's claims, each as comparisons that the runs decide.

mod real;
mod seeded;
mod synthetic;

pub use real::real;
use report::{Cell, Table};
pub use synthetic::{SYNTHETIC_LEARNERS, sea, synthetic};

use super::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Holds,
    Nearly,
    Partly,
    Fails,
    NotRun,
}

impl Verdict {
    fn from_bool(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }

    /// The verdict on one claim, and on several.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Holds => ["holds", "hold"],
            Self::Nearly => ["nearly holds", "nearly hold"],
            Self::Partly => ["partly holds", "partly hold"],
            Self::Fails => ["fails", "fail"],
            Self::NotRun => ["not run", "not run"],
        }
    }
}

/// One comparison on one stream.
struct Check {
    verdict: Verdict,
    evidence: String,
}

pub struct Claim {
    text: String,
    test: String,
    checks: Vec<Check>,
    /// The paper says only "usually", so most of the checks are enough.
    usually: bool,
}

impl Claim {
    fn new(text: &str, test: &str, checks: impl IntoIterator<Item = Check>) -> Self {
        Self {
            text: text.to_owned(),
            test: test.to_owned(),
            checks: checks.into_iter().collect(),
            usually: false,
        }
    }

    fn usually(self) -> Self {
        Self { usually: true, test: format!("{}; most must hold", self.test), ..self }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.checks.iter().filter(|check| check.verdict == verdict).count()
    }

    fn checks_run(&self) -> usize {
        self.checks.len() - self.count(Verdict::NotRun)
    }

    fn verdict(&self) -> Verdict {
        let (run, held, failed) =
            (self.checks_run(), self.count(Verdict::Holds), self.count(Verdict::Fails));
        match () {
            () if run == 0 => Verdict::NotRun,
            () if held == run || (self.usually && 2 * held > run) => Verdict::Holds,
            () if failed == 0 => Verdict::Nearly,
            () if failed == run => Verdict::Fails,
            () => Verdict::Partly,
        }
    }

    fn verdict_cell(&self) -> Cell {
        let verdict = self.verdict();
        let mut text = verdict.words()[0].to_owned();
        if self.checks.len() > 1 && verdict != Verdict::NotRun {
            text += &format!(": {} of {}", self.count(Verdict::Holds), self.checks_run());
            for (kind, word) in [(Verdict::Nearly, "nearly"), (Verdict::NotRun, "not run")] {
                if self.count(kind) > 0 {
                    text += &format!(", {} {word}", self.count(kind));
                }
            }
        }
        Cell::from(text).strong_if(verdict == Verdict::Holds)
    }

    fn example(&self) -> &str {
        let first = |verdict| self.checks.iter().find(|check| check.verdict == verdict);
        let order = [Verdict::Fails, Verdict::Nearly, Verdict::Holds, Verdict::NotRun];
        order.into_iter().find_map(first).map_or("", |check| &check.evidence)
    }
}

/// How many claims have each verdict, as "4 hold, 1 fails".
pub fn tally(claims: &[Claim]) -> String {
    use Verdict::{Fails, Holds, Nearly, NotRun, Partly};
    let counts = [Holds, Nearly, Partly, Fails, NotRun].into_iter().filter_map(|verdict| {
        let count = claims.iter().filter(|claim| claim.verdict() == verdict).count();
        (count > 0).then(|| format!("{count} {}", verdict.words()[usize::from(count > 1)]))
    });
    counts.collect::<Vec<_>>().join(", ")
}

/// Fills the README's section `name` with the verdicts, and `<name>.md` with every comparison.
/// Each of the `readings` has a name and the same claims in the same order.
pub fn report(
    name: &'static str,
    title: &str,
    readings: &[(&str, Vec<Claim>)],
    output: &mut Output,
) {
    let (first_reading, claims) = &readings[0];
    let example = format!("example ({first_reading})");
    let names = readings.iter().map(|reading| reading.0);
    let mut verdicts = Table::new(["claim"].into_iter().chain(names).chain(["test", &example]));
    let mut details = format!("# The claims of {title}\n\nErrors in percent.\n");
    for (position, claim) in claims.iter().enumerate() {
        let mut row = vec![Cell::from(&claim.text)];
        let mut checks = Table::new(["reading", "verdict", "comparison"]);
        for (reading, claims) in readings {
            row.push(claims[position].verdict_cell());
            for check in &claims[position].checks {
                checks.push([reading, check.verdict.words()[0], &check.evidence]);
            }
        }
        verdicts.push(row.into_iter().chain([&claim.test, claim.example()].map(Cell::from)));
        details +=
            &format!("\n## {}\n\nTest: {}.\n\n{}", claim.text, claim.test, checks.markdown());
    }
    output.section(
        name,
        format!("{}\nEvery comparison is in [{name}.md]({name}.md).", verdicts.markdown()),
    );
    output.file(&format!("{name}.md"), details);
}

/// Each stream with each of `ours` and each of `others`.
fn triples<'a>(streams: &[&'a str], ours: &[&'a str], others: &[&'a str]) -> Vec<[&'a str; 3]> {
    let mut triples = Vec::new();
    for &stream in streams {
        for &learner in ours {
            triples.extend(
                others
                    .iter()
                    .filter(|&&other| other != learner)
                    .map(|&other| [stream, learner, other]),
            );
        }
    }
    triples
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, Nearly, NotRun, Partly};
    use super::*;

    fn claim(verdicts: &[Verdict]) -> Claim {
        Claim::new(
            "",
            "",
            verdicts.iter().map(|&verdict| Check { verdict, evidence: String::new() }),
        )
    }

    #[test]
    fn a_verdict_follows_from_the_checks_that_were_run() {
        assert_eq!(claim(&[Holds, NotRun]).verdict(), Holds);
        assert_eq!(claim(&[Holds, Nearly]).verdict(), Nearly);
        assert_eq!(claim(&[Holds, Holds, Fails]).verdict(), Partly);
        assert_eq!(claim(&[Holds, Holds, Fails]).usually().verdict(), Holds);
        assert_eq!(claim(&[Holds, Fails]).usually().verdict(), Partly);
        assert_eq!(claim(&[Fails, NotRun]).verdict(), Fails);
        assert_eq!(claim(&[NotRun]).verdict(), NotRun);
    }
}
