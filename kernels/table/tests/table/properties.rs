use proptest::collection::vec;
use proptest::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use vicugna_table::Writer;

use crate::rows;

const PIECES: &[&str] = &[
    "a", "b", ",", ";", "\t", "\n", "\r", "\"", "#", " ", "1", "234", ".", "e", "-", "é",
    "\u{feff}",
];

fn finite() -> impl Strategy<Value = f32> {
    POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_reads_back(
        table in vec(("([#aé,;\"][ a,;\"]{0,4}[a\"])?", any::<i64>(), finite()), 0..20),
    ) {
        let folder = tempfile::tempdir()?;
        let (path, columns) = (folder.path().join("t.csv"), ["note", "id", "x"]);
        let mut writer = Writer::create(&path, &columns)?;
        for (note, id, x) in &table {
            writer.field(note)?;
            writer.field(id)?;
            writer.field(x)?;
            writer.end_row()?;
        }
        writer.finish()?;
        let content = std::fs::read(&path)?;
        let read = rows(content, &columns, |row| Ok((row.text(0).into(), row.i64(1)?, row.f32(2)?)));
        prop_assert_eq!(read, Ok(table));
    }

    #[test]
    fn damaged_bytes_give_values_or_one_line(
        damage in vec((any::<prop::sample::Index>(), any::<u8>(), 0..3usize), 1..6),
    ) {
        let mut content = b"\xef\xbb\xbf# title\r\na;b\r\n1;2,5\r\n\"2\";-1e3\r\n\r\n3;4\r\n".to_vec();
        for (place, byte, replaced) in damage {
            let first = place.index(content.len());
            content.splice(first..content.len().min(first + replaced), [byte]);
        }
        match rows(content, &["a", "b"], |row| Ok((row.i64(0)?, row.f32(1)?))) {
            Ok(values) => prop_assert!(values.iter().all(|(_, x)| x.is_finite())),
            Err(message) => prop_assert!(message.starts_with("t.csv") && !message.contains('\n')),
        }
    }

    #[test]
    fn any_text_gives_values_or_one_placed_line(
        header in select(&["", "a,b\n", "a;b\n", "#a\tb\n"][..]),
        body in vec(select(PIECES), 0..30),
    ) {
        let content = header.to_owned() + &body.concat();
        match rows(content, &["a", "b"], |row| Ok((row.i64(0).ok(), row.f64(1)?))) {
            Ok(values) => prop_assert!(values.iter().all(|(_, x)| x.is_finite())),
            Err(message) => {
                prop_assert!(message.starts_with("t.csv, line ") && !message.contains(['\n', '\r']));
            }
        }
    }
}
