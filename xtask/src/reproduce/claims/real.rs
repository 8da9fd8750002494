//! What Section 5.2.2 says of the real streams, in its order.

use super::{Check, Claim, Verdict, triples};
use crate::reproduce::paper;
use crate::reproduce::study::Study;

/// The claims, with `adp` standing for FTRL-ADP, and the reordered Airline for the authors' if that
/// is absent.
pub fn real(study: &Study, adp: &str) -> Vec<Claim> {
    let claim = |text: &str, test: &str, triples: Vec<[&str; 3]>, holds: &dyn Fn(f64) -> bool| {
        let check = |[stream, first, second]: [&str; 3]| {
            let Some(stream) = study.streams().find(|run| paper::original_of(run) == stream) else {
                return Check {
                    verdict: Verdict::NotRun,
                    evidence: format!("{stream}: {first}, {second}"),
                };
            };
            let [a, b] = [first, second].map(|learner| study.error(stream, learner).mean);
            let evidence = format!("{stream}: {first} {a:.2}, {second} {b:.2}");
            Check { verdict: Verdict::from_bool(holds(a - b)), evidence }
        };
        Claim::new(text, test, triples.into_iter().map(check))
    };
    let lower = |text, streams: &[&str], ours: &[&str], others: &[&str]| {
        claim(text, "lower error", triples(streams, ours, others), &|gap| gap < 0.0)
    };
    let all_streams = paper::TABLE3.map(|(stream, _)| stream);
    let printed_gap =
        |stream| Some((paper::table3(stream, "ftrl-adp")? - paper::table3(stream, "tdap")?).abs());
    let widest = all_streams.into_iter().filter_map(printed_gap).fold(0.0, f64::max);
    let (ftrl, margin, tree) =
        ([adp, "ftrl-proximal", "tdap"], ["pa1", "pa2", "cw", "alma"], ["ddm-ht"]);
    let linear = [&ftrl[..], &margin].concat();
    vec![
        lower(
            "On Spam, Airline and Intrusion FTRL-ADP and TDAP withstand drift better than FTRL-Proximal",
            &["spam", "airline", "intrusion"],
            &[adp, "tdap"],
            &["ftrl-proximal"],
        ),
        claim(
            "FTRL-ADP is comparable to a tuned TDAP",
            &format!("gap within the paper's widest, {widest:.1}"),
            triples(&all_streams, &[adp], &["tdap"]),
            &|gap| gap.abs() <= widest,
        ),
        lower("On Spam DDM-HT is the worst", &["spam"], &linear, &tree),
        lower("On Airline DDM-HT is the best", &["airline"], &tree, &linear),
        lower(
            "On Airline and Weather DDM-HT beats FTRL-ADP",
            &["airline", "weather"],
            &tree,
            &[adp],
        ),
        lower(
            "On the other four FTRL-ADP beats DDM-HT",
            &["spam", "url", "electricity", "intrusion"],
            &[adp],
            &tree,
        ),
        lower(
            "On Spam PA-I, PA-II, CW and ALMA beat the others",
            &["spam"],
            &margin,
            &[&ftrl[..], &tree].concat(),
        ),
        lower(
            "Those four do poorly on three streams, read as losing to FTRL-ADP where the paper has them last: Airline, URL and Intrusion",
            &["airline", "url", "intrusion"],
            &[adp],
            &margin,
        ),
    ]
}
