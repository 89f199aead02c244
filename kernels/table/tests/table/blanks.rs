//! Columns that are separated by spaces and tabs.

use crate::read::{assert_refused, hits};

#[test]
fn usual_forms_give_the_clean_result() {
    for content in [
        "track_id x\n1 1.234\n2 -0.5\n",
        "  track_id      x \r\n         1  1.234 \r\n\r\n \t 2 \t -0.5\r\n",
        "# track_id x\n1.000000e+00 1.234000e+00\n2.000000e+00 -5.000000e-01\n",
        "#track_id x\n1\t1.234\n2\t-0.5\n",
        "Run 7\n## Columns: track_id x\n# - mm\n1 0.1234D+01\n\t# a long comment\n2 -.5D+00\n",
        "# the track_id and x of hits\ntrack_id x\n1 1,234\n# 9 9\n# 9\n#two words\n2 -0,5\n",
        "\"Track ID\" note\tx\n1  \"a b\"  1.234 \n2\t\"\"\t-0.5\n",
        "# track_id x\n1 1.234\n# track_id x\n2 -0.5\n",
    ] {
        assert_eq!(hits(content), Ok(vec![(1, 1.234), (2, -0.5)]), "{content:?}");
    }
    assert_eq!(hits("track_id x\n1 1.234\n"), Ok(vec![(1, 1.234)]));
}

#[test]
fn rows_past_the_search_for_the_header_keep_their_lines() {
    let content = format!("# a b\n{}", "1 2\n".repeat(1500));
    assert_eq!(crate::rows(content, &["a", "b"], |row| Ok(row.line())), Ok((2..1502).collect()));
}

#[test]
fn an_empty_cell_does_not_shift_the_columns() {
    assert_refused("track_id x y\n1 2 3\n4   6\n", "3: the header has 3 fields and this row 2");
    assert_refused("track_id x y\n4\t\t6\n", "2: the header has 3 fields and this row 2");
    assert_refused("track_id\tx\ty\n4\t\t6\n", "2, column 2 (x): the value is missing");
    assert_refused("track_id x\n1 2 345\n", "2: the header has 2 fields and this row 3");
    assert_refused("track_id x [mm]\n1 2\n", "2: the header has 3 fields and this row 2");
}

#[test]
fn no_row_is_lost_or_misread() {
    assert_refused("1 2\ntrack_id x\n3 4\n", "1: this looks like data");
    assert_refused("n track_id x\n#N/A 1 2\n", "2, column 1 (n): a row that starts with #");
    assert_refused("# n track_id x\n#N/A 1 2\n", "2, column 1 (n): a row that starts with #");
    assert_refused("track_id x n\n1 2 \"\n3 4 \"\n", "2, column 3 (n): the opening quote");
    assert_refused("# track_id x\n1 2\n# x track_id\n3 4\n", "3: the header appears again");
    assert_refused("track_id y\n1 2\n", "1: the header \"track_id,y\" has no column x");
}
