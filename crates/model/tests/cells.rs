use catchment_model::Cells;
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rows_come_back_as_they_went_in(rows in (0..4_usize).prop_flat_map(|width| vec(vec(option::of("[1:\"é🌊-]{0,6}"), width), 0..5))) {
        let sent = serde_json::to_string(&Cells::from_iter(rows.clone())).unwrap();
        let mut cells: Cells = serde_json::from_str(&sent).unwrap();
        let borrowed = |from: usize| Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row[from..].iter().map(Option::as_deref))));
        prop_assert_eq!(Vec::from_iter(cells.iter()), borrowed(0));
        if rows.iter().all(|row| !row.is_empty()) {
            prop_assert_eq!(cells.take_column(0), Vec::from_iter(rows.iter().map(|row| row[0].clone())));
            prop_assert_eq!(Vec::from_iter(cells.iter()), borrowed(1));
        }
    }
}
