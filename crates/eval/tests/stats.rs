//! The tests of significance against SciPy 1.17.1, scikit-posthocs 0.19.0, statsmodels'
//! Holm adjustment, and the worked example of Demšar (2006).

use eval::stats::{Estimate, Friedman, Wilcoxon, holm};

#[track_caller]
fn assert_near(ours: f64, theirs: f64, tolerance: f64) {
    assert!((ours - theirs).abs() <= tolerance, "{ours} is not {theirs}");
}

/// The ranks of four variants of C4.5 on Demšar's 14 data sets.
fn demsar() -> Friedman {
    let ranks = [
        [4.0, 3.0, 2.0, 1.0],
        [1.0, 2.0, 3.0, 4.0],
        [4.0, 1.0, 2.0, 3.0],
        [4.0, 1.0, 3.0, 2.0],
        [4.0, 2.0, 3.0, 1.0],
        [1.0, 2.5, 4.0, 2.5],
        [3.0, 2.0, 4.0, 1.0],
        [2.5, 2.5, 4.0, 1.0],
        [4.0, 3.0, 2.0, 1.0],
        [2.5, 2.5, 2.5, 2.5],
        [4.0, 2.5, 1.0, 2.5],
        [3.0, 2.0, 4.0, 1.0],
        [4.0, 1.0, 2.0, 3.0],
        [3.0, 1.0, 4.0, 2.0],
    ];
    Friedman::test(&ranks.map(Vec::from)).unwrap()
}

#[test]
fn friedman_and_nemenyi_give_demsars_figures() {
    let test = demsar();
    for (ours, printed) in test.mean_ranks.iter().zip([3.143, 2.0, 2.893, 1.964]) {
        assert_near(*ours, printed, 5e-4);
    }
    assert_near(test.uncorrected_chi_squared, 9.28, 5e-3);
    assert_near(test.critical_difference(0.05), 1.25, 5e-3);
    assert_near(test.critical_difference(0.10), 1.12, 5e-3);
}

#[test]
fn friedman_and_nemenyi_match_scipy() {
    let test = demsar();
    assert_near(test.chi_squared, 10.228346456692925, 1e-10);
    assert_near(test.p_value, 0.016721580328441323, 1e-10);
    assert_near(test.iman_davenport, 4.1851301115241695, 1e-10);
    assert_near(test.iman_davenport_p_value, 0.011620659515310975, 1e-10);
    for (other, p_value) in (1..).zip([0.08867270928888271, 0.9561771752218107, 0.0741847950687442])
    {
        assert_near(test.nemenyi_p_value(0, other), p_value, 1e-8);
    }
}

#[test]
fn friedman_copes_with_full_agreement_and_full_ties() {
    let agreed = Friedman::test(&vec![vec![1.0, 2.0, 3.0]; 5]).unwrap();
    assert_eq!((agreed.chi_squared, agreed.iman_davenport_p_value), (10.0, 0.0));
    let tied = Friedman::test(&vec![vec![1.0; 3]; 5]).unwrap();
    assert_eq!((tied.p_value, tied.iman_davenport_p_value), (1.0, 1.0));
    assert!(Friedman::test(&[vec![1.0, 2.0]]).is_err());
    assert!(Friedman::test(&[vec![1.0, 2.0], vec![1.0, f64::NAN]]).is_err());
}

#[test]
fn wilcoxon_matches_scipy() {
    // A modulus of 7 gives ties and zeros; the sizes fall on each side of the exact limits.
    for ((pairs, modulus, shift), statistic, p_value) in [
        ((12, 101, 9.5), 27.0, 0.38037109375),
        ((30, 101, 9.5), 176.0, 0.25343610532581806),
        ((60, 101, 9.5), 684.0, 0.0890312232637884),
        ((10, 7, 1.0), 10.5, 0.17578125),
        ((30, 7, 1.0), 85.5, 0.020831838334415837),
    ] {
        let untie = |i| if modulus < 50 { 0.0 } else { f64::from(i) / 128.0 };
        let a: Vec<_> = (0..pairs).map(|i| f64::from(i * 37 % modulus) + shift).collect();
        let b: Vec<_> = (0..pairs).map(|i| f64::from(i * 11 % modulus) + untie(i)).collect();
        let test = Wilcoxon::test(&a, &b).unwrap();
        assert_eq!(test.statistic, statistic);
        assert_near(test.p_value, p_value, 1e-9);
    }
    assert_eq!(Wilcoxon::test(&[1.0; 30], &[1.0; 30]).unwrap().p_value, 1.0);
}

#[test]
fn holm_matches_statsmodels() {
    for (ours, theirs) in
        holm(&[0.04, 0.001, 0.03, 0.5, 0.012]).into_iter().zip([0.09, 0.005, 0.09, 0.5, 0.048])
    {
        assert_near(ours, theirs, 1e-15);
    }
}

#[test]
fn the_interval_matches_scipy() {
    assert_near(
        Estimate::of(&[1.0, 2.0, 4.0, 8.0]).unwrap().margin.unwrap(),
        4.925943048230294,
        1e-8,
    );
    assert_eq!(Estimate::of(&[1.0]).unwrap().margin, None);
    assert_eq!(Estimate::of(&[]), None);
}
