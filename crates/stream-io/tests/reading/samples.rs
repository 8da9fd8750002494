//! Files that other projects wrote.

use stream_io::{Input, Reader};

use crate::{Outcome, options};

/// A file's rows and positive rows, or the cause for which it is refused.
type Expected = Result<(usize, usize), &'static str>;

const FILES: &[(&str, Expected)] = &[
    ("samples/airlines_first5999.csv", Ok((5999, 2114))),
    ("samples/criteo_first1999.csv", Ok((1999, 418))),
    ("samples/generated_sklearn_zero_based.svm", Ok((12, 8))),
    ("samples/liac_issue69.arff", Ok((4, 2))),
    ("samples/libsvm_heart_scale.svm", Ok((270, 120))),
    ("samples/rcv1_small.vw", Ok((1000, 459))),
    ("samples/scipy_quoted_nominal_spaces.arff", Ok((6, 2))),
    ("samples/scipy_test5.arff", Err("`class1`, `class2` and `class3`")),
    ("samples/sklearn_australian_sparse.arff", Ok((85, 38))),
    ("samples/sklearn_classification.svm", Err("more than two classes")),
    ("samples/vw_houses.vw", Ok((3, 1))),
    ("samples/vw_labeled_unlabeled_mix.vw", Ok((4, 1))),
    ("samples/vw_multi_namespace.vw", Ok((5, 3))),
    ("samples/weka_labor.arff", Ok((57, 20))),
    ("streams/bank-additional-full.csv", Ok((41188, 4640))),
    ("streams/dynamic.txt", Ok((70000, 35184))),
    ("streams/dynamic_noisy.txt", Ok((70000, 34925))),
    ("streams/electricity-normalized.arff", Ok((45312, 19237))),
    ("streams/electricity.txt", Ok((27549, 11445))),
    ("streams/hyperplane_noisy.txt", Ok((40000, 20109))),
    ("streams/intrusion.rar", Err("RAR archive")),
    ("streams/sea.txt", Ok((40000, 21405))),
    ("streams/sea_noisy.txt", Ok((40000, 21225))),
    ("streams/spam.zip", Err("ZIP archive")),
    ("streams/stationary.txt", Ok((20000, 10007))),
    ("streams/stationary_noisy.txt", Ok((20000, 10055))),
    ("streams/weather.txt", Ok((18159, 5698))),
];

#[test]
fn published_files_are_read_or_refused_with_their_cause() {
    let Some(folder) = test_data::folder("reading other projects' files") else {
        return;
    };
    for (name, expected) in FILES {
        let outcome =
            Outcome::of(Reader::open(&Input::Path(folder.join(name)), &options(""), None));
        match expected {
            Err(cause) => _ = outcome.fails_with(&[cause]),
            Ok(counts) => {
                assert!(outcome.error.is_none(), "{:?}", outcome.error);
                let positives = outcome.rows.iter().filter(|row| row.1 == Some(1.0)).count();
                assert_eq!((outcome.rows.len(), positives), *counts, "{name}");
            }
        }
    }
}
