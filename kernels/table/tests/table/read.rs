use vicugna_table::{MAX_HEADER_LINE, MAX_ROW_BYTES, Reader};

use crate::rows;

pub fn hits(content: impl AsRef<[u8]>) -> Result<Vec<(i64, f32)>, String> {
    rows(content, &["track_id", "x"], |row| Ok((row.i64(0)?, row.f32(1)?)))
}

#[track_caller]
pub fn assert_refused(content: impl AsRef<[u8]>, start: &str) {
    let message = hits(content).unwrap_err();
    assert!(message.starts_with(&format!("t.csv, line {start}")), "{message}");
    assert!(!message.contains('\n'), "{message}");
}

#[test]
fn saved_forms_give_the_clean_result() {
    for content in [
        "track_id,x\n1,1.234\n2,-0.5\n",
        "\u{feff}track_id,x\r\n1,1.234\r\n2,-0.5",
        "track_id,x\r1,1.234\r2,-0.5\r",
        "track_id\tx\n1\t1.234\n\t\n2\t-0.5\n",
        "sep=;\ntrack_id;x\n1;1,234\n;\n2;-0,5\n",
        "track_id,x\n1,\"1,234\"\n2,\"-0,5\"\n",
        " X , Track ID \n\n 1.234 ,\u{a0}+1\n \"\u{2212}5E-1\" , 2.0\n  \n",
        "Run 7, \"x\n# track_id,x\n\nx,track_id\n1.234,1\n# checked\n-.5,2\n# end,\n",
        "# made by NumPy\n# track_id,x\n1.000e+00,1.234e+00\n2.000e+00,-5.000e-01\n",
        ",track_id,n,n,x\n0,1,\"a, \"\"b\"\"\",5\" disk,1.234\n1,2,\"two\n\nlines\",,-0.5\n",
        "track_id,x,\n1,1.234,\n2,-0.5\n",
        "track_id,x\n1,1.234,\n2,-0.5,\n",
        "track_id,x\n1.0D+00,1.234D+00\n2d0,-5.0d-1\n",
        "track_id;x\n1;1,234D+00\n2;-5,0D-01\n",
        "The track_id and x of each hit\ntrack_id,x\n1,1.234\n2,-0.5\n",
        "track_id,n,x\n1, \"a, b\" ,1.234\n# \"new\n\u{feff}2,,-0.5\n",
    ] {
        assert_eq!(hits(content), Ok(vec![(1, 1.234), (2, -0.5)]), "{content:?}");
    }
    assert_eq!(hits("track_id,x\n"), Ok(vec![]));
}

#[test]
fn lines_are_physical() {
    let content = "title\r\n\r\na,b\r\n1,\r\n\r\n# note\r\n2,\"x\r\ny\"\r\n3,\r\n";
    assert_eq!(rows(content, &["a"], |row| Ok(row.line())), Ok(vec![4, 7, 9]));
    for ending in ["\r", "\n"] {
        let lines = rows(content.replace("\r\n", ending), &["a"], |row| Ok(row.line()));
        assert_eq!(lines, Ok(vec![4, 7, 9]));
    }
    assert_eq!(rows("a\r1\n2\n\r3\r\r\n4", &["a"], |row| Ok(row.line())), Ok(vec![2, 3, 5, 7]));
    // Three bytes a line put a CR at the end of some buffer, whatever its power of two.
    let content = format!("a\r\n{}", "1\r\n".repeat(70_000));
    assert_eq!(rows(content, &["a"], |row| Ok(row.line())), Ok((2..70_002).collect()));
}

#[test]
fn quoted_text_is_kept_whole() {
    let content = "a,b\n\"one\r\n\r\ntwo \"\"\",1\n \"\"\"é\"\"\" ,2\n5\" disk,3\n";
    let texts = rows(content, &["a", "b"], |row| Ok(row.text(0).to_owned()));
    assert_eq!(texts.unwrap(), ["one\n\ntwo \"", "\"é\"", "5\" disk"]);
}

#[test]
fn the_callers_errors_have_a_place() {
    let check = rows("x,Q\n\n0, 2 \n", &["q"], |row| {
        Err::<(), _>(row.error(0, format_args!("{} is not ±1", row.text(0))))
    });
    assert_eq!(check.unwrap_err(), "t.csv, line 3, column 2 (Q): 2 is not ±1");
}

#[test]
fn bad_headers_are_refused() {
    assert_refused("", "1: the file is empty or has no header");
    assert_refused("1,2\n", "1: the file is empty or has no header");
    assert_refused("run\ntrack_id;y\n1;2\n", "2: the header \"track_id,y\" has no column x;");
    assert_refused("x,track_id,X\n", "1, column 3 (X): column 1 has the same name");
    assert_refused("1,2\ntrack_id,x\n3,4\n", "1: this looks like data");
    assert_refused("track_id,x\n1,2\ntrack_id,x\n", "3, column 1 (track_id): the header appears");
    assert_refused("#track_id,x\n#x,track_id\n1,2\n", "2: the header appears again");
}

#[test]
fn shifted_or_lost_fields_are_refused() {
    assert_refused(
        "track_id,x,n\n1,2\n",
        "2, column 3 (n): the header has 3 fields and this row 2",
    );
    assert_refused("track_id,x\n1,2,5\n", "2, column 3: the header has 2 fields and this row 3");
    assert_refused("track_id,x,n\n1,2,5,\n", "2, column 4: the header has 3 fields");
    assert_refused("track_id,x,\n1,2,5\n", "2, column 3: \"5\" is under no name");
    assert_refused("#n,track_id,x\n#N/A,1,2\n", "2, column 1 (n): a row that starts with #");
    assert_refused("n,track_id,x\n#N/A,1,2\n", "2, column 1 (n): a row that starts with #");
    assert_refused("track_id,x\n1,\"2\"5\n", "2, column 2 (x): the opening quote");
    assert_refused("track_id,x,n\n1,2,\"a\"b\"\n", "2, column 3 (n): the opening quote");
    assert_refused("track_id,x,\n1,2,5D+00\n", "2, column 3: \"5D+00\" is under no name");
    assert_refused("track_id,x,n\n1,2,\"a\n3,4,b\n", "2, column 3 (n): the opening quote");
    assert_refused("track_id,x,n\n1,2,\"\n3,4,\"\n", "2, column 3 (n): the opening quote");
}

#[test]
fn bad_floats_are_refused() {
    for (value, cause) in [
        ("1.5cm", "is not a number"),
        ("1.234,5", "is not a number"),
        ("1,234.5", "is not a number"),
        ("1,234,567", "is not a number"),
        ("1 234", "is not a number"),
        ("1.5D", "is not a number"),
        ("1.5-100", "is not a number"),
        ("1D+39", "is outside the range of f32"),
        ("NaN", "is not finite"),
        ("-inf", "is not finite"),
        ("4e38", "is outside the range of f32"),
        ("1,234", "may have a decimal mark or a thousands separator"),
        ("-12.345", "may have a decimal mark or a thousands separator"),
    ] {
        let start = format!("2, column 2 (x): {value:?} {cause}");
        assert_refused(format!("track_id;x\n1;{value}\n"), &start);
    }
    assert_refused("track_id,x\n1,\n", "2, column 2 (x): the value is missing");
    assert_eq!(rows("x\n4e38\n", &["x"], |row| row.f64(0)), Ok(vec![4e38]));
}

#[test]
fn marks_may_mix_only_where_none_can_separate_thousands() {
    for (a, b) in [("1.234", "1,234"), ("1.234", "0,5"), ("0,5", "1.234"), ("0.5", "1,234")] {
        let start = format!("3, column 2 (x): {b:?} and {a:?} on line 2 mix");
        assert_refused(format!("track_id;x\n1;{a}\n2;{b}\n"), &start);
    }
    assert_refused("track_id,x\n1,\"1,234\"\n", "2, column 2 (x): \"1,234\" may have");
    assert_refused("track_id;x\n1.000;0,5\n", "2, column 2 (x): \"0,5\" and \"1.000\"");
    assert_eq!(hits("track_id,x\n1,1.234\n"), Ok(vec![(1, 1.234)]));
    let mixed = hits("track_id;x\n1;0,125\n2;1.5e3\n3;1234,567\n");
    assert_eq!(mixed, Ok(vec![(1, 0.125), (2, 1500.0), (3, 1234.567)]));
}

#[test]
fn integers_are_exact() {
    let ids = rows("id\n238697583478833153\n-1.0\n1.20e1\n007\n", &["id"], |row| row.i64(0));
    assert_eq!(ids, Ok(vec![238697583478833153, -1, 12, 7]));
    for value in
        ["1.5", "1e3", "1D3", "2.38698E+11", "9007199254740993.0", "1.00000000000000000001"]
    {
        let start = format!("2, column 1 (track_id): {value:?} is not an exact integer");
        assert_refused(format!("track_id,x\n{value},0\n"), &start);
    }
    let start = "2, column 1 (track_id): \"9223372036854775808\" is outside the range of i64";
    assert_refused("track_id,x\n9223372036854775808,0\n", start);
}

#[test]
fn utf16_needs_its_mark() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let encoded = |text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
        assert_eq!(hits(encoded("\u{feff}track_id\tx\r\n1\t\u{2212}0.5\r\n")), Ok(vec![(1, -0.5)]));
        assert_refused(encoded("track_id,x\n"), "1: not text");
    }
}

#[test]
fn a_stray_byte_matters_only_in_a_value() {
    let content = b"# in \xb5m\0\ntrack_id,x,\xb0\n1,2,\xe9\n# \xff\n3,4,\xe9";
    assert_eq!(hits(content), Ok(vec![(1, 2.0), (3, 4.0)]));
    assert_refused(b"track_id,x\n1,2\xa05\n", "2, column 2 (x): \"2\u{fffd}5\" is not a number");
    assert_refused(b"track_id,x\n1,2\xe9", "2, column 2 (x): \"2\u{fffd}\" is not a number");
}

#[test]
fn limits_hold_exactly() {
    let padded = |bytes: usize| format!("track_id,x\n1,2{}\n", " ".repeat(bytes - 3));
    assert_eq!(hits(padded(MAX_ROW_BYTES)), Ok(vec![(1, 2.0)]));
    assert_refused(padded(MAX_ROW_BYTES + 1), "2: the row is longer than the limit");

    let unclosed = format!("track_id,x\n1,\"{}2\"\n", "\n".repeat(MAX_ROW_BYTES));
    assert_refused(unclosed, "2, column 2 (x): the opening quote");

    let lowered = |line: u64| format!("{}track_id,x\n1,2\n", "title\n".repeat(line as usize - 1));
    assert_eq!(hits(lowered(MAX_HEADER_LINE)), Ok(vec![(1, 2.0)]));
    assert_refused(lowered(MAX_HEADER_LINE + 1), "1: the file is empty or has no header");

    let titled = format!("{}\n.\ntrack_id,x\n", " ".repeat(MAX_ROW_BYTES));
    assert_refused(titled, "1: the file is empty or has no header");
}

#[test]
fn a_missing_file_is_named() {
    let error = Reader::open("absent.csv".as_ref(), &["x"]).unwrap_err();
    assert!(error.to_string().starts_with("cannot read absent.csv: "), "{error}");
}
